// Moves and values: reading the one, and putting the other into words.

import { h } from "../shell/dom.js";

const MOVE = /^(?:([a-z]\d+|[A-Z]\d?@)[-x]?)?([a-z]\d+)([a-z]?)$/;

/** `from` is a square, a piece in hand such as "R2@", or null. Null for a move with no square. */
export function readMove(move) {
  const [, from = null, to, mark] = move?.match(MOVE) ?? [];
  return to ? { move, from, to, isSuper: mark === "s", isDrop: !from || from.endsWith("@") } : null;
}

/** The legal moves that a click can play: those that name squares, and those that cells offer. */
export function movesOf({ legal_moves: legal, cells = [] }, places) {
  const names = [...places.keys()];
  const offered = cells
    .flat()
    .map(({ move }, at) => ({ move, from: null, to: names[at], isDrop: true }));
  const isOnBoard = (it) => it && places.has(it.to) && (it.isDrop || places.has(it.from));
  const own = offered.filter((it) => it.move);
  const others = legal.filter((move) => !own.some((it) => it.move === move));
  return [...own, ...others.map(readMove).filter(isOnBoard)];
}

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export function valueWords({ proved, plies, score, bound }) {
  if (bound && !proved) return `at most ${signed(score)}`;
  if (!proved) return score == null ? "not known yet" : `estimate ${signed(score)}`;
  return plies ? `${proved} in ${counted(plies, "ply", "plies")}` : proved;
}

/** W7, L8, D or +12. Its letter says what its colour does. */
export function valueChip(value) {
  const { proved, plies, score } = value;
  const estimate = score == null ? "?" : `${value.bound ? "≤" : ""}${signed(score)}`;
  const text = proved ? `${proved[0].toUpperCase()}${plies || ""}` : estimate;
  return h("span.value", { class: proved ?? "estimate", title: valueWords(value) }, text);
}

const signed = (score) => (score > 0 ? `+${score}` : score < 0 ? `−${-score}` : "0");
