// A match's points, as the person who plays it reads them: their own come first.

import { counted } from "../board/notation.js";
import { h } from "../shell/dom.js";
import { table } from "../shell/widgets.js";

/**
 * @typedef {{points: number[], rounds: {winner: number, points: number}[]}} Match
 * @typedef {{match: Match, seat: number, rival: {name: string}}} MatchDuel
 */

/** @type {(match: Match, seat: number) => number[]} */
export const ownFirst = ({ points }, seat) => [points[seat - 1], points[2 - seat]];

/** @param {MatchDuel} duel */
export const lastRoundPoints = ({ match }) =>
  counted(match.rounds.at(-1)?.points, "point").replace(" ", "\u00a0");

/** @param {MatchDuel} duel */
export function scoreWords({ match, seat, rival }) {
  const [yours, theirs] = ownFirst(match, seat);
  return `You ${yours}, ${rival.name} ${theirs}`;
}

/** @param {Omit<MatchDuel, "match"> & {match: Match | null}} duel */
export function roundsTable({ match, seat, rival }) {
  if (!match?.rounds.length) return null;
  /** @type {(name: string, side: number) => (string | number)[]} */
  const row = (name, side) => [
    name,
    ...match.rounds.map(({ winner, points }) => (winner === side ? points : "–")),
    match.points[side - 1],
  ];
  const headers = ["Round", ...match.rounds.map((_, index) => `>${index + 1}`), ">Total"];
  return h("div.rounds", table(headers, [row("You", seat), row(rival.name, 3 - seat)]));
}
