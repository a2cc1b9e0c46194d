// The chessmen. They are drawn, since a font's may be missing or turn into emoji.

/** @typedef {{background: string, piece: string}} Cell */
/** @typedef {{cells: Cell[][], seat: number}} View */

const BASE = "M24 90v-5q0-7 8-7h36q8 0 8 7v5z";

/** Each has its name, its outline, and the lines inside it. @type {Record<string, string[]>} */
const MEN = {
  p: ["pawn", "M33 78q11-10 11-26h-7v-6l6-3a13 13 0 1 1 14 0l6 3v6h-7q0 16 11 26z", ""],
  r: ["rook", "M32 78l4-37-8-7V16h10v8h7v-8h10v8h7v-8h10v18l-8 7 4 37z", "M40 41h20"],
  n: [
    "knight",
    "M33 78q0-13 15-26l1-7q-7 6-15 6l-7 7-10-8q8-11 14-23l7-5 1-12 9 9q30 3 24 59z",
    "M37 32v1M57 29q9 12 8 38",
  ],
  b: [
    "bishop",
    "M35 78l5-14q-12-8-8-22 3-11 15-20a6 6 0 1 1 6 0q12 9 15 20 4 14-8 22l5 14z",
    "M50 36v16M43 43h14M43 64h14",
  ],
  q: [
    "queen",
    "M31 78L17 33a5 5 0 1 1 3-1l14 22 1-30a5 5 0 1 1 3 0l12 28 12-28a5 5 0 1 1 3 0l1 30 14-22" +
      "a5 5 0 1 1 3 1L69 78z",
    "M35 68q15-5 30 0",
  ],
  k: [
    "king",
    "M32 78q0-8-9-17-9-11-2-20 9-9 25 1V26h-8v-8h8V9h8v9h8v8h-8v16q16-10 25-1 7 9-2 20-9 9-9 17z",
    "M50 46v19M36 69q14-4 28 0",
  ],
};

/** @param {Record<"h" | "svg" | "picture", Function>} tools */
export default function ({ h, svg, picture }) {
  /** @param {string} letter */
  const isWhite = (letter) => letter === letter.toUpperCase();

  /** @param {string} letter As in a FEN. */
  function man(letter) {
    const [, outline, lines] = MEN[letter.toLowerCase()];
    const [body, inside] = isWhite(letter) ? ["#fff", "#1a1a1a"] : ["#2b2b2b", "#e8e8e8"];
    const pen = { "stroke-width": 3, "stroke-linejoin": "round", "stroke-linecap": "round" };
    return picture(
      "piece",
      pen,
      [outline, BASE].map((d) => svg("path", { d, fill: body, stroke: "#111" })),
      svg("path", { d: lines, fill: "none", stroke: inside }),
    );
  }

  return {
    /** @type {(place: {file: number, rank: number}, view: View) => object} */
    square({ file, rank }, view) {
      const { background, piece } = view.cells[7 - rank][file];
      const name = piece && `${isWhite(piece) ? "white" : "black"} ${MEN[piece.toLowerCase()][0]}`;
      return {
        hue: background,
        isTaken: Boolean(piece),
        parts: [piece && h("span.holder", man(piece))],
        words: [name],
      };
    },

    /** Only promotions are offered. @type {(move: string, view: View) => unknown} */
    offer(move, { seat }) {
      const letter = move.slice(-1);
      const name = h("span.visually-hidden", MEN[letter][0]);
      return [man(seat === 1 ? letter.toUpperCase() : letter), name];
    },
  };
}
