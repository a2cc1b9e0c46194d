// The form of a training.

import { games } from "../../shell/games.js";
import { folded, section } from "./fields.js";
import { byGame, gamesWith, limitFields, whereFields } from "./shared.js";

export const purpose = "The engine plays itself and learns, for your own roster or game.";

/**
 * @param {import("./model.js").Model} model
 * @param {URLSearchParams} query
 */
export function parts(model, query) {
  const offered = games.filter((it) => it.takes_weights);
  const where = whereFields(model, query, { usualGame: gamesWith("takes_roster")[0], offered });
  model.omit("seats");
  const seats = byGame(where.game, (/** @type {{seat_counts: number[]}} */ game) =>
    game.seat_counts.length > 1 && model.field("seats", "Seats"),
  );
  return [
    section("Where", [...where.variant, seats, where.roster]),
    section("Budget", [
      ...limitFields(model, "Stop by", ["time", "games"]),
      model.field("weights", "Weights to start from"),
    ]),
    folded("Your own start", where.start),
  ];
}
