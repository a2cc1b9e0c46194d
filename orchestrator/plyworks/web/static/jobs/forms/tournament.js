import { h } from "../../shell/dom.js";
import { choiceField, constant, folded, group, section, when, wide } from "./fields.js";
import { gamesWith, limitFields, openingLines, tableFields, whereFields } from "./shared.js";

export const purpose = "Rate players against each other, with each opening from every seat.";

const FORMAT_LABELS = {
  "round-robin": "Round robin",
  gauntlet: "Gauntlet: first against the rest",
  swiss: "Swiss",
  knockout: "Knockout",
  sprt: "SPRT: is the first stronger?",
};

export function parts(model, query) {
  const where = whereFields(model, query);
  const formats = model.about("format").enum.map((it) => [it, FORMAT_LABELS[it] ?? it]);
  const format = choiceField("format", "Format", formats, model.about("format").default);
  const pairs = model.about("pairs").description;
  const openings = [["", "Random setups"], ["start", "The start"]];
  model.omit("format", "openings", "depth", "nodes", "time", "clock"); // Each player has its limits.
  return [
    section("Event", [
      model.field("name", "Title", { placeholder: "Optional" }),
      ...where.variant,
      format,
      when(format, ["swiss"], model.field("rounds", "Rounds")),
      when(format, ["knockout"], model.field("seeding", "Seeds from job")),
      when(format, ["knockout"], model.field("extra_pairs", "Extra pairs when level")),
      when(format, ["round-robin", "swiss"], model.field("tie_breaks", "Tie-breaks")),
      choiceField("openings", "Openings", openings),
      wide(model.field("pairs", "Pairs of games", { hint: pairs })),
      where.roster,
    ]),
    when(format, ["sprt"], sprtFields(model.table("sprt"))),
    playerList(model, where.game),
    folded("Matches, seed and your own openings", [
      ...tableFields(model, where.game),
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
      openingLines(),
    ]),
    folded("Adjudication, logs and unequal hosts", [
      model.field("log"),
      model.field("scale_clocks"),
      adjudicationFields(model.table("adjudication")),
    ]),
  ];
}

function sprtFields(model) {
  const fields = section("Test", model.rest());
  const { read } = fields;
  return Object.assign(fields, { read: async () => ({ sprt: await read() }) });
}

export function adjudicationFields(model) {
  const fields = wide(group("div.fields", model.rest(), null));
  const { read } = fields;
  const readTable = async () => {
    const given = Object.entries(await read()).filter(([, value]) => value != null);
    return given.length > 0 ? { adjudication: Object.fromEntries(given) } : {};
  };
  return Object.assign(fields, { read: readTable });
}

function playerList(model, game) {
  const rows = h("div.stack");
  let count = 0;
  const add = (name, depth) => {
    count += 1;
    rows.append(playerRow(model.table("players"), game, name ?? `player ${count}`, depth, count));
  };
  add("deep", 6);
  add("shallow", 2);
  const more = h("button.small", { type: "button", onclick: () => add() }, "Add a player");
  const read = async () => ({ players: await Promise.all([...rows.children].map((it) => it.read())) });
  const list = h("fieldset", h("legend", "Players"), h("div.stack", rows, h("div", more)));
  return Object.assign(list, { read });
}

function playerRow(model, game, name, depth, number) {
  const others = [["random", "Random moves"], ["bot", "A bot on the workers"]];
  const limits = ["depth", "nodes", "time"];
  const [type, ...amounts] = limitFields(model, "Plays by", limits, others);
  if (depth) amounts[0].input.value = depth;
  model.omit("type", "protocol", "random");
  const isFor = (player) => (about) => about["x-players"]?.split(" ").includes(player);
  const row = group("div.entrant", [
    model.field("name", "Name", { value: name }),
    type,
    ...amounts,
    when(type, ["random"], constant({ random: true })),
    when(type, ["bot"], model.field("bot", "Bot's name", { required: true })),
    when(type, ["bot"], model.field("time", "Seconds")),
    when(game, gamesWith("example_armies"), model.field("army", "Own army", { placeholder: "None" })),
    folded("More", [
      ...model.rest(isFor("engine")).map((it) => when(type, limits, it)),
      ...model.rest(isFor("named")).map((it) => when(type, ["bot"], it)),
      ...model.rest(),
    ]),
  ]);
  const label = `Remove player ${number}`;
  row.lastChild.before(h("button.quiet", { type: "button", onclick: () => row.remove(), "aria-label": label }, "✕"));
  return row;
}
