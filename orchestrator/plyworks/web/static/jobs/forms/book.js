import {
  checkField, choiceField, constant, fileField, folded, linesField, numberField, section, when, wide,
} from "./fields.js";
import { limitFields, seedField, whereFields } from "./shared.js";

export const purpose = "Value the positions that matter most, or prove a win against every defence.";

export function parts(query) {
  const where = whereFields(query);
  const types = [["openings", "Openings"], ["proof", "A winning strategy"]];
  const type = choiceField(null, "Book of", types);
  const width = numberField("width", "Width", {
    value: 0.5,
    min: 0,
    max: 1,
    step: "any",
    hint: "0: best lines only. 1: all lines.",
  });
  const growth = section("Size and effort", [
    numberField("positions", "Positions", { value: 1000 }),
    width,
    ...limitFields("Limit for each move", { nodes: 20_000, depth: 6 }),
    wide(checkField("prove", "Try to prove every move")),
  ]);
  return [
    section("Where", [...where.variant, type, ...where.start, where.roster]),
    when(type, ["proof"], constant({ proof: true })),
    when(type, ["openings"], growth),
    folded("Many roots, or an earlier book", [
      numberField("random_setups", "Random setups", { placeholder: "None" }),
      seedField(),
      linesField("roots", "Roots", "A position, armies or a list of moves on each line."),
      fileField("games", "Games to include", "lines", { hint: "A games.jsonl file." }),
      fileField("base", "A book to continue", "base64"),
    ]),
  ];
}
