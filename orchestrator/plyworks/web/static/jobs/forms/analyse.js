import { analystFields } from "./analyst.js";
import { constant, folded, meaning, section, when } from "./fields.js";
import { inGamesWith, limitFields, matchField, whereFields } from "./shared.js";

export const purpose = "Find the best move and who wins, in one position, a list or a whole game.";

export function parts(model, query) {
  const where = whereFields(model, query);
  const proofs = [["prove", "Prove who wins"], ["solve", "Solve to the exact ply"]];
  const [search, ...amounts] = limitFields(model, "Search", ["nodes", "depth", "time"], proofs);
  const patience = model.field("time", "Give up after seconds", { placeholder: "Never" });
  model.omit("prove", "solve");
  const match = matchField(model, where, "Begin a match", "No");
  const analyst = analystFields(model);
  analyst.notWith(search, ["prove", "solve"]);
  return [
    section("Where", [...where.variant, match, ...where.start, where.roster]),
    section("How", [
      search,
      ...amounts,
      ...analyst.parts,
      meaning(search, "prove", constant({ prove: true })),
      meaning(search, "solve", constant({ solve: true })),
      when(search, ["prove", "solve"], patience),
      model.field("lines", "Best moves to give", { placeholder: "1" }),
      ...["all_moves", "review", "fresh"].map((key) => model.field(key)),
    ]),
    folded("Many positions or games", [
      model.field("positions", "Positions or games", { hint: "A position or a list of moves on each line." }),
    ]),
    analyst.ofOurs(folded("Our engine’s table and weights", [
      model.field("table_mb"),
      inGamesWith(where.game, "takes_weights", model.field("weights")),
    ])),
  ];
}
