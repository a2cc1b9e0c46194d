// What a game is drawn with: its own `page/art.js`, or else its diagram. Pictures are 100 by 100.

import { addStyles, h, svg } from "../shell/dom.js";
import { games } from "../shell/games.js";

const SEAT_COLOURS = ["red", "blue", "green"];

// A seat has a shape as well as a colour.
const PLAQUES = [
  "M50 7a43 43 0 1 0 0 86 43 43 0 0 0 0-86z",
  "M24 10h52q14 0 14 14v52q0 14-14 14H24q-14 0-14-14V24q0-14 14-14z",
  "M28 10h44l24 40-24 40H28L4 50z",
];

const picture = (name, attributes, ...parts) =>
  svg(`svg.${name}`, { viewBox: "0 0 100 100", "aria-hidden": true, ...attributes }, parts);

export const seatMark = (seat) => picture("seat-mark", {}, svg("path", { d: PLAQUES[seat - 1] }));

export const paintOf = (seat, players) => players?.[seat - 1]?.colour ?? SEAT_COLOURS[seat - 1];

/** Draws the cells of a game's diagram. */
const PLAIN = {
  square({ file, rank }, view) {
    const cell = view.cells[view.ranks - 1 - rank][file];
    const [fill, ink] = [cell.piece_background || "none", cell.piece_colour || "#202020"];
    const size = [0, 50, 40, 30, 24][cell.piece.length] ?? 24;
    const disc = picture(
      "piece",
      {},
      svg("circle", { cx: 50, cy: 50, r: 44, fill }),
      svg("text.letters", { x: 50, y: 50 + size / 3, fill: ink, "font-size": size }, cell.piece),
    );
    return {
      hue: cell.background,
      isTaken: Boolean(cell.piece),
      isForced: cell.must_move,
      parts: [cell.ground && h("span.ground", cell.ground), cell.piece && h("span.holder", disc)],
      words: [cell.ground, cell.piece, cell.must_move && "must move"],
    };
  },
};

const tools = { h, svg, picture, seatMark, paintOf, plaques: PLAQUES };
const own = new Map();

async function load({ name, art }) {
  if (art.includes("art.css")) await addStyles(`games/${name}/art.css`);
  if (!art.includes("art.js")) return;
  own.set(name, (await import(`../games/${name}/art.js`)).default(tools));
}

await addStyles("board/board.css");
await Promise.all(games.map((it) => load(it).catch((error) => console.error(it.name, error))));

export const artOf = (game) => own.get(game) ?? PLAIN;

export const isPlain = (game) => !own.has(game);
