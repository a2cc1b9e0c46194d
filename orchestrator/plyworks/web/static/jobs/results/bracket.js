// A knockout's rounds.

import { h } from "../../shell/dom.js";
import { table } from "../../shell/widgets.js";
import { capital, card } from "../format.js";

/**
 * @typedef {object} Tie
 * @property {string[]} players
 * @property {number[]} points
 * @property {number} games
 * @property {string | null} winner
 * @property {string | null} decided_by
 */

/** @param {{winner: string | null, bracket: {name: string, ties: Tie[]}[]}} result */
export function bracketCard({ winner, bracket }) {
  const rows = bracket.flatMap(({ name, ties }) =>
    ties.map((tie, place) => [
      place ? "" : capital(name),
      tie.players.map((it) => h("div.name", it === tie.winner ? h("strong", it) : it)),
      tie.games ? tie.points.map((it) => h("div", it)) : "",
      tie.decided_by ?? "",
    ]),
  );
  const ties = h("div.long", table(["Round", "Tie", ">Points", "Decided by"], rows));
  return card(winner ? `Bracket: ${winner} wins` : "Bracket", ties);
}
