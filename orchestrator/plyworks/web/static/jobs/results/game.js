// One stored game on a board, with whatever went wrong in it.

import { gameViewer } from "../../board/viewer.js";
import { h } from "../../shell/dom.js";
import { notice } from "../../shell/widgets.js";

/** In self-play every seat has the same name, which tells the reader nothing. */
export const seatNames = ({ players }) =>
  new Set(players).size > 1 ? players : players.map((_, index) => `Seat ${index + 1}`);

export function gameCard(game, title, action, log) {
  const players = seatNames(game);
  const { winner, reason, rules, roster_text: roster, start: position, moves } = game;
  const where = { game: game.game, rules, roster, position, match: game.match, moves, forfeits: game.forfeits };
  const from = players === game.players ? ` from seat ${winner}` : "";
  const result = winner ? `${players[winner - 1]} won${from} (${reason}).` : `A draw (${reason}).`;
  const faults = [...(game.faults ?? []), ...(game.forfeits ?? [])].map((it) =>
    notice(`${players[it.seat - 1]}: ${it.detail || it.reason}`, "warn"),
  );
  return h(
    "section.card.stack",
    h("div.spread", h("h2", title ?? `Game ${game.index}`), action),
    gameViewer(where, { players, result, ply: moves.length }),
    faults,
    log,
  );
}
