import { choiceField, folded, linesField, numberField, section } from "./fields.js";
import { limitFields, seedField, whereFields } from "./shared.js";

export const purpose = "The engine plays itself, for statistics or for training data.";

export function parts(query) {
  const where = whereFields(query);
  const openings = [["", "The start"], ["random-setups", "Random setups"]];
  return [
    section("Where", [...where.variant, choiceField("openings", "Openings", openings), where.roster]),
    section("Size and effort", [
      numberField("games", "Games", { value: 100, required: true }),
      ...limitFields("Limit for each move", { depth: 4, nodes: 10_000, time: 0.1 }),
      numberField("random_plies", "Random first plies", { value: 4, min: 0 }),
      seedField(),
    ]),
    folded("Your own start or openings", [
      ...where.start,
      linesField("openings", "Lines", "A position or a list of moves on each line."),
    ]),
  ];
}
