// A board for either game. It draws what the server describes, and knows none of the rules.

import { addStyles, fill, h, svg } from "../shell/dom.js";
import { Choice } from "./choice.js";
import { readMove } from "./notation.js";
import { plate } from "./plates.js";
import { place, squareContent } from "./squares.js";

await addStyles("board/board.css");

const FILES = [..."abcdefgh"];
const RANKS = [..."87654321"];
const NAMES = RANKS.flatMap((rank) => FILES.map((file) => file + rank));
const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -8, ArrowDown: 8 };

export class Board {
  #cells;
  #view;
  #options;
  #choice;

  /** Without `onMove` it is only a picture. */
  constructor(onMove) {
    this.onMove = onMove;
    this.#cells = NAMES.map((_, index) => this.#newCell(index));
    this.above = h("div.plates");
    this.below = h("div.plates");
    this.arrows = svg("svg.arrows", { viewBox: "0 0 8 8", "aria-hidden": true });
    this.ranks = h("div.ranks", { "aria-hidden": true });
    this.files = h("div.files", { "aria-hidden": true });
    const role = onMove ? "group" : "img";
    this.squares = h("div.squares", { role }, this.#cells, this.arrows);
    const frame = h("div.frame", this.ranks, this.squares, this.files);
    this.element = h("div.board", this.above, frame, this.below);
  }

  /**
   * Options: `last` (the move that led here), `values` (best first), `arrow` (a move), `canMove`,
   * `bottom` (the seat nearest the reader) and `players` (by seat: name, detail, colour, extra).
   */
  show(view, options = {}) {
    const isNew = view.position !== this.#view?.position;
    const slides =
      isNew && this.#view?.pieces.some((it) => it.square === readMove(options.last)?.from);
    if (isNew) this.#choice = new Choice(view.legal_moves);
    this.#choice.values = options.values ?? [];
    this.#view = view;
    this.#options = options;
    this.#draw();
    if (slides) this.#slide(readMove(options.last));
    if (isNew && !this.squares.contains(document.activeElement)) {
      this.#setTabStop(this.#index(view.forced?.square ?? "d4"));
    }
  }

  get #isFlipped() {
    return this.#options.bottom === 2;
  }

  /** A square's place on the screen, counted from the top left. */
  #index(name) {
    const { file, rank } = place(name);
    return this.#isFlipped ? 8 * rank + 7 - file : 8 * (7 - rank) + file;
  }

  #newCell(index) {
    if (!this.onMove) return h("div.square");
    return h("button.square", {
      type: "button",
      tabindex: -1,
      onclick: (event) => this.#press(event.currentTarget.dataset.square),
      onmousedown: (event) => event.preventDefault(), // The arrow keys stay with the move list.
      onkeydown: (event) => this.#walk(event, index),
    });
  }

  #walk(event, index) {
    if (event.key === "Escape") return this.#change(() => this.#choice.select(null));
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const leavesRow = Math.abs(step) === 1 && (index + step) >> 3 !== index >> 3;
    if (!leavesRow && this.#cells[index + step]) this.#setTabStop(index + step).focus();
  }

  #setTabStop(index) {
    if (this.onMove) this.#cells.forEach((cell, at) => (cell.tabIndex = at === index ? 0 : -1));
    return this.#cells[index];
  }

  #press(name) {
    if (!this.#options.canMove) return;
    const target = this.#choice.targets().get(name);
    if (target) this.onMove(target.move);
    else this.#change(() => this.#choice.select(this.#choice.sources.has(name) ? name : null));
  }

  #change(change) {
    change();
    this.#draw();
  }

  #draw() {
    const [view, choice, isFlipped] = [this.#view, this.#choice, this.#isFlipped];
    const { players, canMove, values, arrow } = this.#options;
    const last = readMove(this.#options.last);
    const targets = canMove || values ? choice.targets() : new Map();
    const isBlocked = view.legal_moves[0] === "pass";
    for (const name of NAMES) {
      const target = targets.get(name);
      const { ground, parts, label, isBare } = squareContent(name, view, {
        target,
        players,
        isFlipped,
      });
      const cell = fill(this.#cells[this.#index(name)], parts);
      const marks = {
        bare: isBare,
        last: name === last?.from || name === last?.to,
        forced: name === view.forced?.square,
        blocked: isBlocked && name === view.forced?.square,
        chosen: canMove && name === choice.source,
        playable: canMove && (Boolean(target) || choice.sources.has(name)),
      };
      for (const [mark, isOn] of Object.entries(marks)) cell.classList.toggle(mark, Boolean(isOn));
      Object.assign(cell.dataset, { square: name, colour: ground });
      if (this.onMove) cell.setAttribute("aria-label", label);
    }
    Object.assign(this.element.dataset, { game: view.game, position: view.position });
    this.squares.setAttribute("aria-label", `The board. ${view.status}`);
    const labels = (texts) => (isFlipped ? texts.toReversed() : texts).map((it) => h("span", it));
    fill(this.ranks, labels(RANKS));
    fill(this.files, labels(FILES));
    const pointed = readMove(arrow);
    const isRelevant = pointed && [null, pointed.from].includes(choice.source);
    fill(this.arrows, isRelevant && this.#arrow(pointed));
    this.#drawPlates();
  }

  #drawPlates() {
    const { players, canMove, bottom = 1 } = this.#options;
    const view = this.#view;
    const onChange = (change) => this.#change(change);
    const context = {
      players,
      canMove,
      onChange,
      choice: this.#choice,
      isFlipped: this.#isFlipped,
    };
    const seats = players || view.sides ? [1, 2, 3].slice(0, view.seats) : [];
    const plates = (isBelow) =>
      seats.filter((it) => (it === bottom) === isBelow).map((it) => plate(it, view, context));
    const focused =
      this.element.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(this.above, plates(false));
    fill(this.below, plates(true));
    if (focused) this.element.querySelector(`[data-key="${focused}"]`)?.focus();
  }

  #centre(name) {
    return [(this.#index(name) % 8) + 0.5, (this.#index(name) >> 3) + 0.5];
  }

  #arrow({ from, to, isDrop }) {
    const [x, y] = this.#centre(to);
    if (isDrop) return svg("circle", { cx: x, cy: y, r: 0.44 });
    const [fromX, fromY] = this.#centre(from);
    const tip = Math.hypot(x - fromX, y - fromY) - 0.24; // Short of the value on that square.
    const neck = tip - 0.3;
    return svg("path", {
      d: `M.36 -.06H${neck}V-.2L${tip} 0L${neck} .2V.06H.36z`,
      transform: `translate(${fromX} ${fromY}) rotate(${(Math.atan2(y - fromY, x - fromX) * 180) / Math.PI})`,
    });
  }

  #slide({ from, to }) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [[fromX, fromY], [x, y]] = [this.#centre(from), this.#centre(to)];
    const translate = [`${100 * (fromX - x)}% ${100 * (fromY - y)}%`, "0 0"];
    const holder = this.#cells[this.#index(to)].querySelector(".holder");
    holder?.animate({ translate, zIndex: [5, 5] }, { duration: 240, easing: "ease-out" });
  }
}
