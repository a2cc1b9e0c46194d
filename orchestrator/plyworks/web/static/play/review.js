// A game's review: who stood to win after each move, and the moves that changed it.

import { valueWords } from "../board/notation.js";
import { undecidedText } from "../board/undecided.js";
import { fill, h } from "../shell/dom.js";
import { attempt } from "../shell/widgets.js";
import { consult, latestOnly } from "./parts.js";

const FAULTS = {
  threw_win: { mark: "??", words: "threw the win away" },
  missed_win: { mark: "?!", words: "passed over a proved win" },
  allowed_loss: { mark: "?", words: "allowed a forced loss" },
  lost_ground: { mark: "?!", words: "lost ground" },
};

export class Review {
  /** `side` is the seat whose review this is, if it is anyone's. */
  constructor({ signal, side, players, onChange, goTo }) {
    Object.assign(this, { side, players, onChange, goTo, nextSignal: latestOnly(signal), entries: [] });
    this.element = h("section.card.stack.review", { hidden: true });
  }

  start = attempt(async (line, where, mayMove) => {
    const signal = this.nextSignal();
    Object.assign(this, { line, entries: [] });
    const heading = h("h3", "Review");
    const progress = h("progress", {
      max: line.moves.length,
      value: 0,
      "aria-label": "Moves reviewed",
    });
    const note = h("p.small.muted");
    fill(this.element, heading, progress, note).hidden = false;
    for (let finished = false; !finished;) {
      const request = { ...where, skip: this.entries.length };
      const part = await consult("/api/positions/review", request, signal, (it) => fill(note, it));
      this.entries.push(...part.moves);
      finished = part.finished;
      progress.value = this.entries.length;
      fill(note);
      this.onChange();
    }
    const faults = this.entries.filter((it) => it.fault);
    const decisive = this.#decisive(faults);
    fill(
      this.element,
      heading,
      this.#verdict(decisive),
      this.#undecided(),
      this.#strip(),
      this.#others(faults, decisive),
    );
    if (decisive && mayMove()) this.goTo(line, decisive.number - 1);
  });

  markOf(index) {
    const fault = FAULTS[this.entries[index]?.fault];
    return fault && { mark: fault.mark, title: fault.words };
  }

  #name(seat) {
    return this.players?.[seat - 1]?.name;
  }

  /** The last fault of the reader, or else of whoever lost. */
  #decisive(faults) {
    const winner = this.line.positions.at(-1).outcome?.winner;
    const isAsked = (it) => (this.side ? it.seat === this.side : it.seat !== winner);
    return faults.findLast(isAsked);
  }

  #verdict(decisive) {
    if (!decisive) {
      const whose = this.side
        ? " in your moves"
        : this.entries.some((it) => it.fault)
          ? " in the loser’s moves"
          : "";
      const doubt = this.#undecidedNumbers().length ? ", but could not decide every move" : "";
      return h("p.decisive", `The engine found no mistake${whose}${doubt}.`);
    }
    const { number, seat, move, fault, best, played } = decisive;
    const who = seat === this.side ? "You" : (this.#name(seat) ?? `Seat ${seat}`);
    return h(
      "p.decisive",
      h("b", `${who} ${FAULTS[fault].words} with move ${number}, ${move}`),
      ` (${valueWords(played)}). Better was ${best.pv[0]} (${valueWords(best)}). `,
      h("button.small", { onclick: () => this.goTo(this.line, number - 1) }, "Show"),
    );
  }

  #undecidedNumbers() {
    const isAsked = (it) => it.undecided && (!this.side || it.seat === this.side);
    return this.entries.filter(isAsked).map((it) => it.number);
  }

  #undecided() {
    const numbers = this.#undecidedNumbers();
    return numbers.length > 0 && h("p.small.undecided", undecidedText(numbers));
  }

  /** One cell for each move: above the line when the reader then stood to win, below for a loss. */
  #strip() {
    const seat = this.side || 1;
    const isPair = this.line.positions[0].seats === 2;
    const cells = this.entries.map(({ number, move, seat: mover, played }) => {
      const opposite = isPair ? { win: "loss", loss: "win" } : { win: "loss" };
      const verdict = mover === seat ? played?.proved : opposite[played?.proved];
      const onclick = () => this.goTo(this.line, number);
      return h("span", { class: verdict, title: `${number}. ${move}`, onclick });
    });
    const who = this.side ? "you" : (this.#name(1) ?? "seat 1");
    const legend = `After each move: a forced win for ${who} is above the line, a forced loss below.`;
    return h("div", h("div.strip", { "aria-hidden": true }, cells), h("p.small.muted", legend));
  }

  #others(faults, decisive) {
    const rows = faults.map(({ number, seat, move, fault }) => {
      const onclick = () => this.goTo(this.line, number - 1);
      return h(
        "li",
        h(
          "button.quiet.small",
          { onclick },
          `${number}. ${move}: ${this.#name(seat) ?? `seat ${seat}`} ${FAULTS[fault].words}`,
        ),
      );
    });
    const isMore = faults.some((it) => it !== decisive);
    return (
      isMore &&
      h("details", h("summary.small", `All mistakes (${rows.length})`), h("ul.faults", rows))
    );
  }
}
