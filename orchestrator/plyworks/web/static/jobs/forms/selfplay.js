import { folded, section } from "./fields.js";
import { inGamesWith, limitFields, openingFields, tableFields, whereFields } from "./shared.js";

export const purpose = "The engine plays itself, for statistics or for training data.";

export function parts(model, query) {
  const where = whereFields(model, query);
  const openings = [["", "The start"], ["random-setups", "Random setups"]];
  return [
    section("Where", [model.field("name", "Title", { placeholder: "Optional" }), ...where.variant, ...openingFields(model, query, openings), where.roster]),
    section("Size and effort", [
      model.field("games", "Games"),
      ...limitFields(model, "Limit for each move", ["depth", "nodes", "time"]),
      model.field("random_plies", "Random first plies"),
      model.field("lines", "Best moves to value"),
      model.field("seed"),
    ]),
    folded("Matches, or your own start", [
      ...tableFields(model, where),
      ...where.start,
    ]),
    inGamesWith(where.game, "takes_weights", folded("Your own weights", [model.field("weights")])),
  ];
}
