// Buttons below the board, for the moves that no click on a square settles.

import { h } from "../shell/dom.js";
import { artOf } from "./art.js";
import { valueChip } from "./notation.js";

/** @typedef {{move: string}} Move */
/** @typedef {{game: string, legal_moves: string[], cells?: object[][]}} View */
/** @typedef {{moves: Move[], undecided: Move[], values: Move[]}} Choice */

/**
 * @param {View} view
 * @param {Choice} choice
 * @param {(move: string) => void} play
 */
export function offers(view, choice, play) {
  const values = new Map(choice.values.map((it) => [it.move, it]));
  return offeredMoves(view, choice).map((move) =>
    h(
      "button.move-choice",
      { type: "button", dataset: { key: `offer-${encodeURIComponent(move)}` }, onclick: () => play(move) },
      artOf(view.game).offer?.(move, view) ?? move,
      values.has(move) && valueChip(values.get(move)),
    ),
  );
}

/** @type {(view: View, choice: Choice) => string[]} */
function offeredMoves({ legal_moves: legal, cells }, { moves, undecided }) {
  if (undecided.length) return undecided.map((it) => it.move);
  // A game with a picture of its own has its own buttons, and so has a forced pass.
  if (!cells || (legal.length === 1 && legal[0] === "pass")) return [];
  const clickable = new Set(moves.map((it) => it.move));
  return legal.filter((it) => !clickable.has(it));
}
