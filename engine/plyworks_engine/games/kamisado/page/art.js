// The towers, and the symbols that stand in for colours.

/** @typedef {{square?: string, seat: number, colour: string, rank?: number}} Tower */
/** @typedef {{ground: string, pieces: Tower[], forced: Tower | null}} View */

const RANKS = ["tower", "sumo", "double sumo", "triple sumo"];
const COLOURS = ["brown", "green", "red", "yellow", "pink", "purple", "blue", "orange"];

/** @type {Record<string, string>} */
const SYMBOLS = {
  brown: "M19 19h62v62H19z",
  green: "M50 10l42 73H8z",
  red: "M50 90C20 66 9 52 9 36c0-25 32-30 41-6 9-24 41-19 41 6 0 16-11 30-41 54z",
  yellow: "M50 5l13 30 33 3-25 22 8 32-29-17-29 17 8-32L4 38l33-3z",
  pink: "M35 35a20 20 0 1 1 30 0 20 20 0 1 1 0 30 20 20 0 1 1-30 0 20 20 0 1 1 0-30z",
  purple: "M50 4l35 46-35 46-35-46z",
  blue: "M50 5c13 22 31 38 31 57a31 31 0 0 1-62 0c0-19 18-35 31-57z",
  orange: "M50 11a39 39 0 1 0 0 78 39 39 0 0 0 0-78zm0 20a19 19 0 1 1 0 38 19 19 0 0 1 0-38z",
};

/** @type {(radius: number, index: number) => string} */
const corner = (radius, index) => {
  const angle = ((index + 0.5) * Math.PI) / 4;
  return `${(50 + radius * Math.cos(angle)).toFixed(1)},${(50 + radius * Math.sin(angle)).toFixed(1)}`;
};
/** @param {number} radius */
const octagon = (radius) =>
  Array.from({ length: 8 }, (_, index) => corner(radius, index)).join(" ");

/** @param {Record<"h" | "svg" | "picture", Function>} tools */
export default function ({ h, svg, picture }) {
  /** @param {string} colour */
  const symbol = (colour) =>
    picture("symbol", { dataset: { colour } }, svg("path", { d: SYMBOLS[colour] }));

  /**
   * From above: an eight-sided roof, lit from the top left, with a gold tooth for each sumo rank.
   * @param {Tower} tower
   */
  function tower({ seat, colour, rank = 0 }) {
    const facets = [-0.3, -0.26, -0.1, 0.12, 0.3, 0.22, 0.06, -0.16].map((light, index) =>
      svg("polygon", {
        class: light > 0 ? "lit" : "shaded",
        points: [corner(45, index), corner(45, index + 1), corner(33, index + 1), corner(33, index)],
        opacity: Math.abs(light),
      }),
    );
    const teeth = Array.from({ length: rank }, (_, index) =>
      svg("path.tooth", { d: `M${50 + 22 * (index - (rank - 1) / 2)} 72l10 23h-20z` }),
    );
    return picture(
      "piece.tower",
      { dataset: { seat, colour } },
      svg("polygon.body", { points: octagon(45) }),
      facets,
      svg("circle.crown", { cx: 50, cy: 50, r: 26 }),
      svg("path.emblem", { d: SYMBOLS[colour], transform: "translate(33 33) scale(.34)" }),
      teeth,
    );
  }

  /**
   * @param {{name: string, file: number, rank: number}} place
   * @param {View} view
   */
  function square({ name, file, rank }, view) {
    const piece = view.pieces.find((it) => it.square === name);
    const ground = COLOURS[Number(view.ground[8 * rank + file])];
    const isForced = view.forced?.square === name;
    return {
      ground,
      isForced,
      isTaken: Boolean(piece),
      parts: [symbol(ground), piece && h("span.holder", tower(piece))],
      words: [
        ground,
        piece && `seat ${piece.seat}’s ${piece.colour} ${RANKS[piece.rank ?? 0]}`,
        isForced && "must move",
      ],
    };
  }

  return { square, tower, COLOURS, mark: () => h("span.tower-mark") };
}
