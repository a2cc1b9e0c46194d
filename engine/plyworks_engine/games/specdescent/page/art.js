// The pieces and the trails.

/** @typedef {{square?: string, seat: number, letter: string, name: string, level: number}} Piece */
/** @typedef {{pieces: Piece[], sides: {seat: number, trail: string[]}[]}} View */

/** @type {Record<string, string>} */
const FIGURES = {
  Silver: "M50 22l17 9 6 44H27l6-44zM50 40L38 54l5 4 7-8 7 8 5-4z",
  Knight:
    "M33 75h37c1-17 1-35-10-43-3-2-6-3-9-3l-3-7-4 8c-4 3-6 8-9 13l-8 10c0 4 4 7 8 5l5-4c4 0 8-2 " +
    "10-5 1 9-12 13-14 20h-3zM44 37a2.4 2.4 0 1 0 0 4.8 2.4 2.4 0 0 0 0-4.8z",
  Bishop:
    "M32 76h36v-5l-10-4 1-5c5-3 7-9 5-15-2-6-7-11-11-15a5.5 5.5 0 1 0-6 0c-4 4-9 9-11 15-2 6 " +
    "0 12 5 15l1 5-10 4zM55 40l-8 11 3 2 8-10z",
  Rook: "M31 75h38v-6l-6-4V45l6-5V26h-9v7h-6v-7h-8v7h-6v-7h-9v14l6 5v20l-6 4z",
  Mage:
    "M23 68c6-4 11-5 14-6l8-29c3-10 13-13 23-7-7 0-10 3-10 8l6 28c4 1 8 2 13 6-14 8-40 8-54 0z" +
    "M51 44l-2 6-6 2 6 2 2 6 2-6 6-2-6-2z",
  Queen:
    "M32 75h36v-6l-3-3 10-27-12 13 1-23-9 20-5-26-5 26-9-20 1 23-12-13 10 27-3 3z" +
    "M37 64v2.5h26V64z",
};

const FACING_DEGREES = [0, 180, 90];

/** @param {Piece} piece */
const pieceWords = ({ name, level }) => (level ? `${name} with Super ${level}` : name);

/** @param {Record<"h" | "svg" | "picture" | "seatMark" | "paintOf", Function> & {plaques: string[]}} tools */
export default function ({ h, svg, picture, seatMark, paintOf, plaques }) {
  /**
   * A roster's own pieces have no figure, and show their letter.
   * @param {Piece} piece
   */
  function figure({ seat, letter, name, level }, isFlipped = false) {
    const turn = name === "Silver" ? FACING_DEGREES[seat - 1] + (isFlipped ? 180 : 0) : 0;
    return picture(
      "piece.figure",
      {},
      svg("path.plaque", { d: plaques[seat - 1] }),
      svg("path.rim", { d: plaques[seat - 1], transform: "translate(5 5) scale(.9)" }),
      Object.hasOwn(FIGURES, name)
        ? svg("path.silhouette", { d: FIGURES[name], transform: `rotate(${turn} 50 50)` })
        : svg("text.silhouette", { x: 50, y: 67 }, letter),
      level > 0 && [
        svg("circle.super", { cx: 81, cy: 19, r: 17 }),
        svg("text.super-level", { x: 81, y: 28 }, level),
      ],
    );
  }

  /**
   * @param {{name: string, file: number, rank: number}} place
   * @param {View} view
   * @param {{players?: object[], isFlipped: boolean}} options
   */
  function square({ name, file, rank }, view, { players, isFlipped }) {
    const piece = view.pieces.find((it) => it.square === name);
    /** @param {number} seat */
    const painted = (seat) => ({ dataset: { seat, paint: paintOf(seat, players) } });
    const trails = view.sides.filter((it) => it.seat !== piece?.seat && it.trail.includes(name));
    return {
      ground: (file + rank) % 2 ? "light" : "dark",
      isTaken: Boolean(piece),
      parts: [
        trails.map(({ seat }) => h("span.trail", painted(seat), seatMark(seat))),
        piece && h("span.holder", painted(piece.seat), figure(piece, isFlipped)),
      ],
      words: [
        piece && `seat ${piece.seat}’s ${pieceWords(piece)}`,
        ...trails.map(({ seat }) => `seat ${seat}’s trail`),
      ],
    };
  }

  return { square, figure, pieceWords };
}
