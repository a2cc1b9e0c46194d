// A game's review: who stood to win after each move, and the moves that changed it.

import { forfeitWords, winnerOf } from "../board/forfeits.js";
import { withNames } from "../board/names.js";
import { valueWords } from "../board/notation.js";
import { undecidedText } from "../board/undecided.js";
import { ApiError } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { notice } from "../shell/widgets.js";
import { keepEntries, keptEntries } from "./kept-reviews.js";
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

  /**
   * Shows a line's review, and makes what is missing of it by posting `body` to `path`. `known` are
   * its first entries, from a line that begins alike. If `mayMove()`, the verdict moves the board.
   */
  async show(line, source, { known = [], mayMove }) {
    const signal = this.nextSignal();
    const key = JSON.stringify(source.body ?? source.path);
    const kept = keptEntries(key);
    Object.assign(this, { line, entries: kept.length < known.length ? known : kept, hasFailed: false });
    const heading = h("h3", "Review");
    const progress = h("progress", { max: line.moves.length, "aria-label": "Moves reviewed" });
    const note = h("p.small.muted");
    const forfeits = this.#forfeits();
    fill(this.element, heading, progress, note, forfeits).hidden = false;
    try {
      for (;;) {
        progress.value = this.entries.length;
        keepEntries(key, this.entries);
        this.onChange();
        if (this.entries.length >= line.moves.length) break;
        const request = { ...source.body, skip: this.entries.length };
        const part = await consult(source.path, request, signal, (it) => fill(note, it), source.headers);
        if (signal.aborted) return;
        this.entries.push(...part.moves);
        fill(note);
      }
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof ApiError)) throw error;
      const onclick = () => this.show(line, source, { known, mayMove });
      const again = h("div.row", h("button.small", { onclick }, "Try again"));
      fill(this.element, heading, notice(`The review has stopped. ${error.message}.`, "bad"), again, forfeits);
      this.hasFailed = true;
      return this.onChange();
    }
    const faults = this.entries.filter((it) => it.fault);
    const decisive = this.#decisive(faults);
    const verdict = h("div.stack.findings", this.#verdict(decisive), forfeits);
    fill(this.element, heading, verdict, this.#undecided(), this.#strip(), this.#others(faults, decisive));
    if (!mayMove()) return;
    if (decisive) this.goTo(line, decisive.number - 1);
    // A review that was kept is ready before its page is.
    requestAnimationFrame(() => verdict.scrollIntoView({ block: "nearest" }));
  }

  hide() {
    this.nextSignal();
    Object.assign(this, { line: undefined, entries: [] });
    this.element.hidden = true;
  }

  markOf(index) {
    const fault = FAULTS[this.entries[index]?.fault];
    return fault && { mark: fault.mark, title: fault.words };
  }

  #named(text) {
    return withNames(text, this.players);
  }

  #forfeits() {
    return this.line.forfeits.map((forfeit) => {
      const when = forfeit.ply ? `after move ${forfeit.ply}` : "before the first move";
      const onclick = () => this.goTo(this.line, forfeit.ply, forfeit);
      return h("p.forfeit", `${forfeitWords(forfeit, this.players)} ${when}. `, h("button.small", { onclick }, "Show"));
    });
  }

  /** The last fault of the reader, or else of whoever lost. */
  #decisive(faults) {
    const winner = winnerOf(this.line);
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
    const who = seat === this.side ? "You" : this.#named(`Seat ${seat}`);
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
    const who = this.side ? "you" : this.#named("seat 1");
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
          `${number}. ${move}: ${this.#named(`seat ${seat}`)} ${FAULTS[fault].words}`,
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
