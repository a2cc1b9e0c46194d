import { analystFields } from "./analyst.js";
import { constant, folded, meaning, section, when } from "./fields.js";
import { limitFields, matchField, whereFields } from "./shared.js";

export const purpose = "Find the best move and who wins, in one position, a list or a whole game.";

export function parts(model, query) {
  const where = whereFields(model, query);
  const proofs = [["prove", "Prove who wins"], ["solve", "Solve to the exact ply"]];
  const [search, ...amounts] = limitFields(model, "Search", ["nodes", "depth", "time"], proofs);
  const patience = model.field("time", "Give up after seconds", { placeholder: "Never" });
  model.omit("prove", "solve");
  const match = matchField(model, where.game, "Begin a match", "No");
  return [
    section("Where", [...where.variant, match, ...where.start, where.roster]),
    section("How", [
      search,
      ...amounts,
      ...analystFields(model),
      meaning(search, "prove", constant({ prove: true })),
      meaning(search, "solve", constant({ solve: true })),
      when(search, ["prove", "solve"], patience),
      ...["all_moves", "review", "fresh"].map((key) => model.field(key)),
    ]),
    folded("Many positions or games", [
      model.field("positions", "Lines", { hint: "A position or a list of moves on each line." }),
    ]),
  ];
}
