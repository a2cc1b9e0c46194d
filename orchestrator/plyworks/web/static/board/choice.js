// The move that a person is putting together: first a piece, then its square.

const PROMINENT_MOVES = 5;

export class Choice {
  /** `values` are best first. With them, moves show on their squares before a piece is chosen. */
  constructor(moves, values = []) {
    this.moves = moves;
    this.sources = new Set(this.moves.map((it) => it.from));
    this.values = values;
    this.select(null);
  }

  /** The only piece that can move is always chosen. */
  select(source) {
    const other = source === this.source ? null : source;
    this.source = this.sources.size === 1 ? [...this.sources][0] : other;
    this.wantsSuper = false;
    this.undecided = [];
  }

  /** The moves between the same two squares as this one, such as a pawn's promotions. */
  alike({ from, to, isSuper }) {
    return this.moves.filter((it) => it.from === from && it.to === to && it.isSuper === isSuper);
  }

  get hasSuper() {
    return this.moves.some((it) => it.from === this.source && it.isSuper);
  }

  /** For each square, the move that a click there plays, with its value if that is known. */
  targets() {
    const rank = new Map(this.values.map((value, place) => [value.move, place]));
    let shown = this.moves.filter((it) => it.from === this.source);
    if (!this.source) {
      shown = this.moves.filter((it) => rank.has(it.move) || !it.from);
      shown.sort((a, b) => rank.get(a.move) - rank.get(b.move));
    } else if (this.wantsSuper) {
      shown = shown.filter((it) => it.isSuper);
    } else {
      shown.sort((a, b) => a.isSuper - b.isSuper); // A Super is never spent where a move would do.
    }
    const valued = shown.map((it) => {
      const place = rank.get(it.move);
      return [it.to, { ...it, value: this.values[place], isInferior: place >= PROMINENT_MOVES }];
    });
    return new Map(valued.reverse());
  }
}
