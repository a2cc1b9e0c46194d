import { choiceField, folded, nested, section, when, wide } from "./fields.js";
import { playerList } from "./players.js";
import { adjudicationFields, openingFields, tableFields, whereFields } from "./shared.js";

export const purpose = "Rate players against each other, with each opening from every seat.";

const FORMAT_LABELS = {
  "round-robin": "Round robin",
  gauntlet: "Gauntlet: first against the rest",
  swiss: "Swiss",
  knockout: "Knockout",
  sprt: "SPRT: is the first stronger?",
};

export function parts(model, query) {
  const where = whereFields(model, query, { armiesHint: "With commas between, they are the contestants." });
  readAsListToo(where.armies);
  const formats = model.about("format").enum.map((it) => [it, FORMAT_LABELS[it] ?? it]);
  const format = choiceField("format", "Format", formats, model.about("format").default);
  const pairs = model.about("pairs").description;
  const starters = [{ name: "deep", depth: 6 }, { name: "shallow", depth: 2 }];
  model.omit("format", "depth", "nodes", "time", "clock"); // Each player has its limits.
  const [match, seats] = tableFields(model, where);
  return [
    section("Event", [
      model.field("name", "Title", { placeholder: "Optional" }),
      ...where.variant,
      format,
      when(format, ["swiss"], model.field("rounds", "Rounds")),
      when(format, ["knockout"], model.field("seeding", "Seeds from job")),
      when(format, ["knockout"], model.field("extra_pairs", "Extra pairs when level")),
      when(format, ["round-robin", "swiss"], model.field("tie_breaks", "Tie-breaks")),
      ...openingFields(model, query),
      wide(model.field("pairs", "Pairs of games", { hint: pairs })),
      where.roster,
    ]),
    when(format, ["sprt"], nested("sprt", section("Test", model.table("sprt").rest()))),
    playerList(model, "players", "Players", starters, where.game),
    folded("Matches, seed and your own start", [
      match,
      seats,
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
    ]),
    folded("Adjudication, logs and unequal hosts", [
      model.field("log"),
      model.field("scale_clocks"),
      adjudicationFields(model.table("adjudication"), match),
    ]),
  ];
}

function readAsListToo(part) {
  const { read } = part;
  part.read = async () => {
    const { armies } = await read();
    const isList = armies?.includes(",") && !armies.includes("/");
    return { armies: isList ? armies.split(",").map((it) => it.trim()).filter(Boolean) : armies };
  };
}
