import { checkField, constant, folded, linesField, numberField, section, when, wide } from "./fields.js";
import { limitFields, whereFields } from "./shared.js";

export const purpose = "Find the best move and who wins, in one position, a list or a whole game.";

export function parts(query) {
  const where = whereFields(query);
  const proofs = [["prove", "Prove who wins"], ["solve", "Solve to the exact ply"]];
  const [search, ...amounts] = limitFields("Search", { nodes: 1e6, depth: 8, time: 5 }, proofs);
  const patience = numberField("time", "Give up after seconds", {
    min: 0.001,
    step: "any",
    placeholder: "Never",
  });
  return [
    section("Where", [...where.variant, ...where.start, where.roster]),
    section("How", [
      search,
      ...amounts,
      when(search, ["prove"], constant({ prove: true })),
      when(search, ["solve"], constant({ solve: true })),
      when(search, ["prove", "solve"], patience),
      wide(checkField("all_moves", "Value every legal move")),
      wide(checkField("review", "Review: value each move that was played")),
      wide(checkField("fresh", "Use nothing from earlier jobs")),
    ]),
    folded("Many positions or games", [
      linesField("positions", "Lines", "A position or a list of moves on each line."),
    ]),
  ];
}
