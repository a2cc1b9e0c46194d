// What the moves of the analysis board's position are worth: by the server's engine, or by a book.

import { withNames } from "../board/names.js";
import { counted, valueChip, valueWords } from "../board/notation.js";
import { get, pause, post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { gameNamed } from "../shell/games.js";
import { navigate } from "../shell/router.js";
import { may, mayChange } from "../shell/user.js";
import { attempt, notice, select } from "../shell/widgets.js";
import { appraise, latestOnly } from "./parts.js";

const [ENGINE, NOTHING] = ["engine", "off"];
const THINKING_SECONDS = 15;
const SETTLING_MILLISECONDS = 120; // Stepping quickly through a game asks about nothing on the way.

export class ValuePanel {
  constructor({ book, signal, players, play, onValues, onSource }) {
    Object.assign(this, { players, play, onValues, nextSignal: latestOnly(signal) });
    const onchange = () => (this.show(this.where, this.view), onSource());
    const sources = [
      ...(may("play") ? [[ENGINE, "The engine"]] : []),
      [NOTHING, "No values"],
      ...(book ? [[book, `Book ${book}`]] : []),
    ];
    this.source = select({ "aria-label": "Values from", onchange }, sources, book ?? ENGINE);
    this.summary = h("div.summary");
    this.list = h("div.valued-moves");
    this.footer = h("div.spread.small.muted");
    const head = h("div.spread", h("h3", "Values"), this.source);
    this.element = h("section.card.stack.values", head, this.summary, this.list, this.footer);
    this.offering = attempt(() => this.#offerBooks(signal))();
  }

  get book() {
    return [ENGINE, NOTHING].includes(this.source.value) ? null : this.source.value;
  }

  async show(where, view, origin = this.view === view ? this.origin : null) {
    Object.assign(this, { where, view, origin });
    const signal = this.nextSignal();
    const isWanted = !view.outcome && this.source.value !== NOTHING;
    this.#draw([]);
    fill(this.footer, isWanted ? "Thinking…" : view.outcome && "There is no move to value.");
    if (!isWanted) return;
    await pause(SETTLING_MILLISECONDS, signal);
    try {
      await (this.book ? this.#lookUp(signal) : this.#think(signal));
    } catch (error) {
      const again = h("button.small", { onclick: () => this.show(where, view) }, "Try again");
      if (!signal.aborted) fill(this.footer, notice(error.message, "bad"), again);
    }
  }

  async #think(signal) {
    const progress = ({ moves, legal, depth }) =>
      `${moves.filter((it) => it.proved).length} of ${counted(legal, "move")} proved` +
      (depth ? `, the others estimated at depth ${depth}.` : ".");
    const onValues = (values) => {
      this.#draw(values.moves, values.value);
      fill(this.footer, `Thinking… ${progress(values)}`);
    };
    const onNote = (note) => fill(this.footer, note);
    const values = await appraise(this.where, THINKING_SECONDS, signal, onValues, onNote);
    const longer = h(
      "button.small",
      { onclick: () => this.show(this.where, this.view) },
      "Think longer",
    );
    const further = h(
      "button.small",
      { onclick: attempt(() => this.#submit()), hidden: !may("submit") },
      "Ask the cluster",
    );
    const isSolved = values.moves.every((it) => it.plies);
    fill(
      this.footer,
      h("span", progress(values)),
      !isSolved && h("div.row", !values.settled && longer, further),
    );
  }

  async #submit() {
    const { full_width: isSolvable } = gameNamed(this.where.game);
    const limit = isSolvable ? { solve: true, time: 600 } : { time: 60 };
    const job = await post("/api/jobs", {
      kind: "analyse",
      ...this.where,
      all_moves: true,
      ...limit,
    });
    navigate(`#/jobs/${job.id}`);
  }

  async #lookUp(signal) {
    const { game, rules, position } = this.where;
    const path = `/api/books/${encodeURIComponent(this.book)}/probe`;
    const book = await get(path, { signal });
    const toRoot = h(
      "a",
      { href: `#/analysis?book=${encodeURIComponent(this.book)}` },
      "Go to the book’s start",
    );
    if (
      book.game !== game ||
      (book.rules ?? null) !== (rules ?? null) ||
      !this.#sharesRoster(book)
    ) {
      return fill(this.footer, "This book is for another game, rule set or roster.", toRoot);
    }
    const entry = await get(path, { query: { position }, signal });
    const withLines = entry.moves.map((it) => ({
      ...it,
      pv: it.move === entry.best_move ? entry.pv : [it.move],
    }));
    this.#draw(withLines, entry.in_book ? entry : null);
    const words = entry.in_book
      ? "A dot marks a move that leads further into the book."
      : "This position is not in the book.";
    const { known } = entry;
    const proof =
      known &&
      !(entry.proved && entry.plies === known.plies) &&
      `The cluster has proved a ${valueWords(known)}${known.best_move ? `, by ${known.best_move}` : ""}. `;
    await this.offering;
    if (signal.aborted) return;
    const name = this.book.toLowerCase();
    const takesPositions = this.standing?.some((it) => [it.name, it.job].includes(name) && mayChange(it.owner));
    const queue =
      takesPositions &&
      !entry.in_book &&
      h("button.primary.small", { onclick: attempt(() => this.#queue(signal)) }, "Queue it");
    fill(this.footer, h("span", proof, words), queue, toRoot);
  }

  async #queue(signal) {
    const path = `/api/books/${encodeURIComponent(this.book)}`;
    const { position } = this.where;
    const { book } = await post(`${path}/queue`, this.origin ?? { position }, { signal });
    const wait = book.state === "growing" ? "the next idle worker adds it" : `the book is ${book.state}`;
    fill(this.footer, `Queued: ${wait}.`);
    while (!(await get(`${path}/probe`, { query: { position }, signal })).in_book) {
      await pause(1000, signal);
    }
    await this.#lookUp(signal);
  }

  #sharesRoster(book) {
    return (book.roster?.hash ?? null) === (this.view.roster_hash ?? null);
  }

  /** `best` is the position's own value, if it is known. */
  #draw(values, best) {
    const mover = withNames(`Seat ${this.view.seat}`, this.players);
    fill(
      this.summary,
      best && h("p", valueChip(best), " ", h("b", `${mover}: ${valueWords(best)}`)),
      best && h("p.best-line", h("span.muted", "Best line "), h("span.mono", best.pv.join(" "))),
    ).hidden = !this.summary.firstChild;
    const focused =
      this.list.contains(document.activeElement) && document.activeElement.dataset.move;
    const buttons = values.map((value) => {
      const attributes = {
        dataset: { move: value.move },
        title: value.pv.join(" "),
        onclick: () => this.play(value.move),
      };
      return h("button.move", attributes, valueChip(value), value.move, value.in_book && "•");
    });
    fill(this.list, buttons).hidden = !buttons.length;
    buttons.find((it) => it.dataset.move === focused)?.focus();
    this.onValues(values.length ? values : undefined);
  }

  async #offerBooks(signal) {
    const [{ jobs }, { books }] = await Promise.all([
      get("/api/jobs", { query: { limit: 200 }, signal }),
      get("/api/books", { signal }),
    ]);
    this.standing = books;
    const others = jobs.filter((job) => job.kind === "book" && !books.some((it) => it.job === job.id));
    const named = books.map(({ job, name }) => ({ id: name === this.book ? name : job, title: name }));
    for (const { id, title } of [...named, ...others]) {
      const listed = [...this.source.options].find((option) => option.value === id);
      fill(listed ?? this.source.appendChild(h("option", { value: id })), `Book: ${title}`);
    }
  }
}
