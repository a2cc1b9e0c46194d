import { analystFields } from "./analyst.js";
import { choiceField, constant, folded, meaning, section, when } from "./fields.js";
import { gamesWith, limitFields, whereFields } from "./shared.js";

export const purpose = "Value the positions that matter most, or prove a win against every defence.";

export function parts(model, query, isStanding = false) {
  const where = whereFields(model, query);
  const types = [["openings", "Openings"], ["proof", "A winning strategy"]];
  const type = choiceField(null, "Book of", types);
  type.hidden = isStanding;
  model.omit("proof");
  const growth = section(isStanding ? "Effort" : "Size and effort", [
    ...(isStanding ? [] : [model.field("positions", "Positions")]),
    model.field("width"),
    ...limitFields(model, "Limit for each move", ["nodes", "depth", "position_nodes"], [["own", "The game's own"]], "own"),
    ...analystFields(model),
    model.field("prove"),
  ]);
  return [
    section("Where", [...where.variant, type, ...where.start, where.roster]),
    meaning(type, "proof", constant({ proof: true })),
    when(type, ["openings"], growth),
    folded("Many roots, or an earlier book", [
      when(where.game, gamesWith("shuffles_setups"), model.field("random_setups")),
      model.field("seed"),
      model.field("roots"),
      model.field("games", "Games to include", { hint: "A games.jsonl file." }),
      model.field("plies"),
      model.field("base", "A book to continue"),
    ]),
  ];
}
