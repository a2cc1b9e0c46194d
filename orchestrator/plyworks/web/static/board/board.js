// A board of any size. It draws what the server describes, and knows none of the rules.

import { fill, h, svg } from "../shell/dom.js";
import { Choice } from "./choice.js";
import { movesOf, nameOf, place, readMove } from "./notation.js";
import { plate } from "./plates.js";
import { squareContent } from "./squares.js";

export class Board {
  #cells = [];
  #view;
  #options;
  #choice;

  /** Without `onMove` it is only a picture. */
  constructor(onMove) {
    this.onMove = onMove;
    this.above = h("div.plates");
    this.below = h("div.plates");
    this.arrows = svg("svg.arrows", { "aria-hidden": true });
    this.ranks = h("div.ranks", { "aria-hidden": true });
    this.files = h("div.files", { "aria-hidden": true });
    const role = onMove ? "group" : "img";
    this.squares = h("div.squares", { role });
    const frame = h("div.frame", this.ranks, this.squares, this.files);
    this.element = h("div.board", this.above, frame, this.below);
  }

  /**
   * Options: `last` (the move that led here), `values` (best first), `arrow` (a move), `canMove`,
   * `bottom` (the seat nearest the reader) and `players` (by seat: name, detail, colour, extra).
   */
  show(view, options = {}) {
    const isNew = view.position !== this.#view?.position;
    const last = readMove(options.last);
    const slides =
      isNew && this.#view?.legal_moves.includes(options.last) && this.#isOnBoard(last?.from);
    if (isNew) this.#choice = new Choice(movesOf(view));
    if (view.ranks !== this.#view?.ranks || view.files.length !== this.#width) this.#resize(view);
    this.#choice.values = options.values ?? [];
    this.#view = view;
    this.#options = options;
    this.#draw();
    if (slides) this.#slide(last);
    if (isNew && !this.squares.contains(document.activeElement)) {
      const middle = nameOf((this.#width - 1) >> 1, (view.ranks - 1) >> 1);
      this.#setTabStop(this.#index(view.forced?.square ?? middle));
    }
  }

  get #isFlipped() {
    return this.#options.bottom === 2;
  }

  get #width() {
    return this.#view?.files.length;
  }

  #resize({ files, ranks }) {
    this.#cells = Array.from({ length: files.length * ranks }, (_, index) => this.#newCell(index));
    fill(this.squares, this.#cells, this.arrows);
    this.arrows.setAttribute("viewBox", `0 0 ${files.length} ${ranks}`);
    this.element.style.setProperty("--files", files.length);
    this.element.style.setProperty("--ranks", ranks);
  }

  #isOnBoard(name) {
    return this.#cells.some((it) => it.dataset.square === name);
  }

  /** A square's place on the screen, counted from the top left. */
  #index(name) {
    const { file, rank } = place(name);
    const index = this.#width * (this.#view.ranks - 1 - rank) + file;
    return this.#isFlipped ? this.#cells.length - 1 - index : index;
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
    const width = this.#width;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -width, ArrowDown: width }[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const row = (at) => Math.floor(at / width);
    const leavesRow = Math.abs(step) === 1 && row(index + step) !== row(index);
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
    for (const at of this.#cells.keys()) {
      const name = nameOf(at % this.#width, Math.floor(at / this.#width));
      const target = targets.get(name);
      const { ground, hue, parts, label, isBare, isForced } = squareContent(name, view, {
        target,
        players,
        isFlipped,
      });
      const cell = fill(this.#cells[this.#index(name)], parts);
      const marks = {
        bare: isBare,
        last: name === last?.from || name === last?.to,
        forced: isForced,
        blocked: isBlocked && isForced,
        chosen: canMove && name === choice.source,
        playable: canMove && (Boolean(target) || choice.sources.has(name)),
      };
      for (const [mark, isOn] of Object.entries(marks)) cell.classList.toggle(mark, Boolean(isOn));
      Object.assign(cell.dataset, { square: name, colour: ground ?? "" });
      cell.style.setProperty("--hue", hue ?? "");
      if (this.onMove) cell.setAttribute("aria-label", label);
    }
    Object.assign(this.element.dataset, { game: view.game, position: view.position });
    this.element.classList.toggle("plain", Boolean(view.cells));
    this.squares.setAttribute("aria-label", `The board. ${view.status}`);
    const labels = (texts) => (isFlipped ? texts.toReversed() : texts).map((it) => h("span", it));
    fill(this.ranks, labels(Array.from({ length: view.ranks }, (_, at) => view.ranks - at)));
    fill(this.files, labels(view.files));
    const pointed = choice.moves.find((it) => it.move === arrow);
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
    const index = this.#index(name);
    return [(index % this.#width) + 0.5, Math.floor(index / this.#width) + 0.5];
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
    const holder = this.#cells[this.#index(to)]?.querySelector(".holder");
    holder?.animate({ translate, zIndex: [5, 5] }, { duration: 240, easing: "ease-out" });
  }
}
