// The seats that left a game, and the boards on which they did.

import { withNames } from "./names.js";

/**
 * @import { Players } from "./names.js"
 * @typedef {Record<string, any>} View A board, as the server describes it.
 * @typedef {{ply: number, seat: number, reason: string | null, position: View}} Forfeit
 * @typedef {{moves: string[], san?: string[], positions: View[], forfeits: Forfeit[]}} Line
 * @typedef {{view: View, forfeit?: Forfeit, past: Forfeit[]}} Shown
 */

const DEEDS = new Map([
  ["resignation", "resigned"],
  ["time", "ran out of time"],
]);

/**
 * @param {Forfeit} forfeit
 * @param {Players} players
 */
export function forfeitWords({ seat, reason }, players) {
  const deed = reason ? (DEEDS.get(reason) ?? `forfeited (${reason})`) : "left the game";
  return `${withNames(`Seat ${seat}`, players)} ${deed}`;
}

/**
 * With a forfeit, the board as that seat left it. A game that one has ended stops there, since a
 * seat takes its pieces with it. `past` are the forfeits that have happened on the board.
 * @param {Line} line
 * @param {number} ply
 * @param {Forfeit} [forfeit]
 * @returns {Shown}
 */
export function boardAt({ moves, positions, forfeits }, ply, forfeit) {
  if (ply === moves.length) forfeit ??= forfeits.findLast((it) => it.ply === ply);
  return forfeit
    ? { view: forfeit.position, forfeit, past: forfeits.slice(0, forfeits.indexOf(forfeit)) }
    : { view: positions[ply], past: forfeits.filter((it) => it.ply <= ply) };
}

/**
 * @param {Shown} shown
 * @param {Players} players
 */
export function statusText({ view, forfeit }, players) {
  const status = withNames(view.status, players);
  return forfeit ? `${forfeitWords(forfeit, players)} here. ${status}` : status;
}

/** @param {Line} line */
export function winnerOf({ positions, forfeits }) {
  const { outcome, seats } = positions[positions.length - 1];
  return seats === 2 && forfeits.length ? 3 - forfeits[0].seat : outcome?.winner;
}
