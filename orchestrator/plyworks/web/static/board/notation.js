// Moves and values: reading the one, and putting the other into words.

import { h } from "../shell/dom.js";

/** `from` is a square, or a piece in hand such as "R2@". Null for a pass or a refill. */
export function readMove(move) {
  const [, from, to, mark] = move?.match(/^([a-h][1-8]|[A-Z]\d?@)([a-h][1-8])(s?)$/) ?? [];
  return from ? { move, from, to, isSuper: mark === "s", isDrop: from.endsWith("@") } : null;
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
