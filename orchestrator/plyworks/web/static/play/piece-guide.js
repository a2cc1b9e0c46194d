// How every piece at a table moves, and what its Super does.

import { artOf, paintOf } from "../board/art.js";
import { fill, h } from "../shell/dom.js";
import { patternPicture, patternWords } from "./patterns.js";

/** @typedef {{seat: number, letter: string, label: string, level: number}} Piece */
/** @typedef {{letter: string, moves: number[][], supers: number[][][]}} Kind */
/** @typedef {{pieces: Piece[], sides: {hand: Piece[]}[]}} View */

const { figure, pieceWords } = artOf("specdescent");

const FACING_DEGREES = [0, 180, 90];

/**
 * The pictures are turned as the board is, and the rivals come first.
 * @param {Kind[]} roster
 * @param {number | undefined} you
 */
export function pieceGuide(roster, you) {
  const list = h("div.stack");
  const element = h("details.card.guide", { open: true }, h("summary", "The pieces"), list);

  /** @param {Piece} piece */
  function entry(piece) {
    const kind = /** @type {Kind} */ (roster.find((it) => it.letter === piece.letter));
    const rotate = `${FACING_DEGREES[piece.seat - 1] + (you === 2 ? 180 : 0)}deg`;
    /** @type {(caption: string, steps: number[][]) => HTMLElement} */
    const shown = (caption, steps) =>
      h(
        "figure",
        { role: "img", "aria-label": `${caption}: ${patternWords(steps)}` },
        h("div", { style: { rotate } }, patternPicture(steps)),
        h("figcaption.small.muted", caption),
      );
    return h(
      "li",
      figure(piece, you === 2),
      h("div.grow", h("b", pieceWords(piece)), h("p.small.muted", patternWords(kind.moves))),
      shown("Moves", kind.moves),
      piece.level > 0 ? shown(`Super ${piece.level}`, kind.supers[piece.level - 1]) : h("figure"),
    );
  }

  /**
   * @param {View} view
   * @param {{seat: number, name: string}[]} players
   */
  function update({ pieces, sides }, players) {
    const all = [...pieces, ...sides.flatMap((it) => it.hand)];
    all.sort((a, b) => a.label.localeCompare(b.label));
    const ordered = players.toSorted((a, b) => Number(a.seat === you) - Number(b.seat === you));
    const armies = ordered.map(({ seat, name }) => {
      const distinct = new Map(all.filter((it) => it.seat === seat).map((it) => [it.label, it]));
      const heading = h("h4", seat === you ? "Yours" : h("bdi", name));
      const paint = { dataset: { seat, paint: paintOf(seat, players) } };
      return distinct.size > 0 && h("div", paint, heading, h("ul", [...distinct.values()].map(entry)));
    });
    fill(list, armies);
  }

  return { element, update };
}
