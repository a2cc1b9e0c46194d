// Moves and values: reading the one, and putting the other into words.

import { h } from "../shell/dom.js";

const MOVE = /^(?:([a-z]\d+|[A-Z]\d?@)[-x]?)?([a-z]\d+)(s?)$/;

/** Files are a to z, then aa. */
export const nameOf = (file, rank) =>
  (file < 26 ? "" : String.fromCharCode(96 + Math.floor(file / 26))) +
  String.fromCharCode(97 + (file % 26)) +
  (rank + 1);

export function place(name) {
  const [, letters, digits] = name.match(/^([a-z]+)(\d+)$/);
  const file = [...letters].reduce((sum, it) => 26 * sum + it.charCodeAt(0) - 96, 0) - 1;
  return { name, file, rank: digits - 1 };
}

/** `from` is a square, a piece in hand such as "R2@", or null. Null for a move with no square. */
export function readMove(move) {
  const [, from = null, to, mark] = move?.match(MOVE) ?? [];
  return to ? { move, from, to, isSuper: mark === "s", isDrop: !from || from.endsWith("@") } : null;
}

/** The legal moves that a click can play: those that name squares, and those that cells offer. */
export function movesOf({ legal_moves: legal, cells = [] }) {
  const offered = cells.toReversed().flatMap((row, rank) =>
    row.map(({ move }, file) => ({ move, from: null, to: nameOf(file, rank), isDrop: true })),
  );
  const own = offered.filter((it) => it.move);
  const others = legal.filter((move) => !own.some((it) => it.move === move));
  return [...own, ...others.map(readMove).filter(Boolean)];
}

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;

export function valueWords({ proved, plies, score }) {
  if (!proved) return score == null ? "not known yet" : `estimate ${signed(score)}`;
  return plies ? `${proved} in ${counted(plies, "ply", "plies")}` : proved;
}

/** W7, L8, D or +12. Its letter says what its colour does. */
export function valueChip(value) {
  const { proved, plies, score } = value;
  const estimate = score == null ? "?" : signed(score);
  const text = proved ? `${proved[0].toUpperCase()}${plies || ""}` : estimate;
  return h("span.value", { class: proved ?? "estimate", title: valueWords(value) }, text);
}

const signed = (score) => (score > 0 ? `+${score}` : score < 0 ? `−${-score}` : "0");
