import { analystFields } from "./analyst.js";
import { choiceField, constant, folded, meaning, section, when } from "./fields.js";
import { inGamesWith, limitFields, whereFields } from "./shared.js";

export const purpose = "Value the positions that matter most, or prove a win against every defence.";

export function parts(model, query, isStanding = false) {
  const where = whereFields(model, query);
  const types = [["openings", "Openings"], ["proof", "A winning strategy"]];
  const type = choiceField(null, "Book of", types);
  type.hidden = isStanding;
  model.omit("proof", "prove", "solve");
  const [limit, ...amounts] = limitFields(model, "Limit for each move", ["nodes", "depth", "position_nodes"], [["own", "The game's own"]], "own");
  const analyst = analystFields(model);
  analyst.notWith(limit, ["position_nodes"]);
  analyst.notWith(type, ["proof"]);
  const proofs = choiceField(null, "Try to prove", [["", "The roots"], ["prove", "Every move"], ["solve", "Every move, to the ply"]]);
  const provable = (part) => analyst.ofOurs(when(limit, ["nodes", "depth", "own"], part));
  const growth = section(isStanding ? "Effort" : "Size and effort", [
    ...(isStanding ? [] : [model.field("positions", "Positions")]),
    model.field("width"),
    limit,
    ...amounts,
    ...analyst.parts,
    provable(proofs),
    ...["prove", "solve"].map((key) => provable(meaning(proofs, key, constant({ [key]: true })))),
  ]);
  return [
    section("Where", [...where.variant, type, ...where.start, where.roster]),
    meaning(type, "proof", constant({ proof: true })),
    when(type, ["openings"], growth),
    folded("Many roots, or an earlier book", [
      inGamesWith(where.game, "shuffles_setups", model.field("random_setups")),
      model.field("seed"),
      model.field("roots"),
      when(type, ["openings"], model.field("games", "Games to include", { hint: "A games.jsonl file." })),
      when(type, ["openings"], model.field("plies", "Plies of each game")),
      model.field("base", "A book to continue"),
    ]),
    analyst.ofOurs(folded("Our engine’s proofs and weights", [
      model.field("proof_nodes"),
      inGamesWith(where.game, "takes_weights", model.field("weights")),
    ])),
  ];
}
