// A board of any size. It draws what the server describes, and knows none of the rules.

import { fill, h, svg } from "../shell/dom.js";
import { isPlain } from "./art.js";
import { Choice } from "./choice.js";
import { placesOf, rankLabels } from "./grid.js";
import { movesOf, readMove } from "./notation.js";
import { offers } from "./offers.js";
import { plate } from "./plates.js";
import { squareContent } from "./squares.js";

export class Board {
  #cells = [];
  #places;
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
    this.text = h("pre.board-text");
    this.notes = h("p.small.muted");
    this.offers = h("div.move-choices", { role: "group", "aria-label": "Moves to choose from" });
    this.offers.onkeydown = ({ key }) => key === "Escape" && this.#change(() => this.#choice.select(null));
    this.frame = h("div.frame", this.ranks, this.squares, this.files);
    this.element = h("div.board", this.above, this.frame, this.text, this.notes, this.below);
  }

  /**
   * Options: `last` (the move that led here), `values` (best first), `arrow` (a move), `canMove`,
   * `bottom` (the seat nearest the reader) and `players` (by seat: name, detail, colour, extra).
   */
  show(view, options = {}) {
    const isNew = view.position !== this.#view?.position;
    const last = readMove(options.last);
    this.#places = placesOf(view);
    const isOnBoard = [last?.from, last?.to].every((it) => this.#places.has(it));
    const slides = isNew && this.#view?.legal_moves.includes(options.last) && isOnBoard;
    if (isNew) this.#choice = new Choice(movesOf(view, this.#places));
    if (view.ranks !== this.#view?.ranks || view.files.length !== this.#width) this.#resize(view);
    this.#choice.values = options.values ?? [];
    this.#view = view;
    this.#options = options;
    this.#draw();
    if (slides) this.#slide(last);
    if (isNew && view.ranks && !this.squares.contains(document.activeElement)) {
      const above = view.ranks >> 1;
      const middle = [...this.#places.keys()][this.#width * above + ((this.#width - 1) >> 1)];
      this.#setTabStop(this.#index(view.forced?.square ?? middle));
    }
  }

  get #isFlipped() {
    return this.#options.bottom === 2;
  }

  get #width() {
    return this.#view?.files.length;
  }

  #resize({ files, ranks, is_slanted: isSlanted = false }) {
    this.#cells = Array.from({ length: files.length * ranks }, (_, index) => this.#newCell(index));
    fill(this.squares, this.#cells, this.arrows);
    this.#cells.forEach((cell, index) => {
      if (isSlanted) cell.style.translate = `${50 * Math.floor(index / files.length)}%`;
    });
    this.arrows.setAttribute("viewBox", `0 0 ${files.length} ${ranks}`);
    this.element.classList.toggle("slanted", isSlanted);
    this.element.style.setProperty("--slant", isSlanted ? (ranks - 1) / 2 : 0);
    this.element.style.setProperty("--files", files.length);
    this.element.style.setProperty("--ranks", ranks);
  }

  /** A square's place on the screen, counted from the top left. */
  #index(name) {
    const { file, rank } = this.#places.get(name);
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
    const { source, sources } = this.#choice;
    const alike = target && source ? this.#choice.alike(target) : [];
    if (alike.length > 1) {
      this.#change(() => (this.#choice.undecided = alike));
      this.offers.firstChild.focus();
    } else if (target && (source || !target.from || !sources.has(name))) this.onMove(target.move);
    else this.#change(() => this.#choice.select(sources.has(name) ? name : null));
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
    for (const [name, place] of this.#places) {
      const target = targets.get(name);
      const { ground, hue, parts, label, isBare, isForced } = squareContent(place, view, {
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
    fill(this.ranks, labels(rankLabels(view)));
    [...this.ranks.children].forEach((label, above) => label.style.setProperty("--above", above));
    fill(this.files, labels(view.files));
    const pointed = choice.moves.find((it) => it.move === arrow);
    const isRelevant = pointed && [null, pointed.from].includes(choice.source);
    fill(this.arrows, isRelevant && this.#arrow(pointed));
    this.#drawPlates();
    this.#drawText();
  }

  #drawText() {
    const [view, choice] = [this.#view, this.#choice];
    this.frame.hidden = !view.ranks;
    fill(this.text, view.text).hidden = !view.text;
    const longest = Math.max(...(view.text ?? "").split("\n").map((it) => it.length));
    this.text.style.setProperty("--columns", longest);
    const notes = (isPlain(view.game) && view.notes) || [];
    fill(this.notes, notes.join(" ")).hidden = !notes.length;
    const focused = this.offers.contains(document.activeElement) && document.activeElement.dataset.key;
    fill(this.offers, this.#options.canMove && offers(view, choice, this.onMove));
    this.offers.classList.toggle("undecided", choice.undecided.length > 0);
    const home = choice.undecided.length ? this.frame : this.element;
    if (this.offers.parentNode !== home) home.append(this.offers);
    if (focused) [...this.offers.children].find((it) => it.dataset.key === focused)?.focus();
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
    const above = Math.floor(index / this.#width);
    return [(index % this.#width) + 0.5 + (this.#view.is_slanted ? above / 2 : 0), above + 0.5];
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
