// How every piece at a table moves, and what its Super does.

import { artOf, paintOf } from "../board/art.js";
import { fill, h } from "../shell/dom.js";
import { patternPicture } from "./patterns.js";

/** @typedef {{seat: number, letter: string, label: string, level: number}} Piece */
/** @typedef {{letter: string, name: string, price: number}} Offer */
/** @typedef {Offer & {moves: number[][], supers: number[][][], words: string[]}} Kind */
/** @typedef {{pieces: Piece[], sides: {hand: Piece[]}[]}} View */

const { figure, pieceWords } = artOf("specdescent");

const FACING_DEGREES = [0, 180, 90];
export const FACING = ["rank 8", "rank 1", "file h"];

/** @type {(kind: Kind, level: number) => string} Level 0 is the piece's own movement. */
export const movementSentence = ({ words }, level) =>
  level ? `Super ${level}: ${words[level]}.` : `${words[0][0].toUpperCase()}${words[0].slice(1)}.`;

/** @type {(kind: Kind, level: number, degrees?: number) => HTMLElement} */
function patternFigure(kind, level, degrees = 0) {
  const caption = level ? `Super ${level}` : "Moves";
  return h(
    "figure",
    { role: "img", "aria-label": `${caption}: ${kind.words[level]}` },
    h("div", { style: { rotate: `${degrees}deg` } }, patternPicture([kind.moves, ...kind.supers][level])),
    h("figcaption.small.muted", caption),
  );
}

/**
 * The pieces on offer, for somebody who has not chosen yet.
 * @param {Kind[]} roster
 */
export function rosterGuide(roster, open = false) {
  const entries = roster.map((kind) =>
    h(
      "li",
      figure({ ...kind, seat: 1 }),
      h(
        "div.grow",
        h("b", `${kind.name}, price ${kind.price}`),
        kind.words.map((_, level) => h("p.small.muted", movementSentence(kind, level))),
      ),
      patternFigure(kind, 0),
    ),
  );
  return h("details.card.guide.unpainted", { open }, h("summary", "The pieces"), h("ul", entries));
}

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
    const degrees = FACING_DEGREES[piece.seat - 1] + (you === 2 ? 180 : 0);
    const sentences = [...new Set([0, piece.level])].map((level) => movementSentence(kind, level));
    return h(
      "li",
      figure(piece, you === 2),
      h("div.grow", h("b", pieceWords(piece)), sentences.map((it) => h("p.small.muted", it))),
      h("div.figures", patternFigure(kind, 0, degrees), piece.level > 0 && patternFigure(kind, piece.level, degrees)),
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
      const heading = [
        h("h4", seat === you ? "Yours" : h("bdi", name)),
        h("p.small.muted", `Forward is toward ${FACING[seat - 1]}.`),
      ];
      const paint = { dataset: { seat, paint: paintOf(seat, players) } };
      return distinct.size > 0 && h("div", paint, heading, h("ul", [...distinct.values()].map(entry)));
    });
    fill(list, armies);
  }

  return { element, update };
}
