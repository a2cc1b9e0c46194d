import { h } from "../../shell/dom.js";
import { botField } from "./bots.js";
import { choiceField, constant, folded, group, meaning, nested, section, when, wide } from "./fields.js";
import { parametersField } from "./parameters.js";
import { gamesWith, limitFields, openingFields, tableFields, whereFields } from "./shared.js";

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
  const openings = [["random-setups", "Random setups"], ["start", "The start, or your own"]];
  const hasStart = query.has("position") || query.has("moves");
  const starters = [{ name: "deep", depth: 6 }, { name: "shallow", depth: 2 }];
  model.omit("format", "depth", "nodes", "time", "clock"); // Each player has its limits.
  return [
    section("Event", [
      model.field("name", "Title", { placeholder: "Optional" }),
      ...where.variant,
      format,
      when(format, ["swiss"], model.field("rounds", "Rounds")),
      when(format, ["knockout"], model.field("seeding", "Seeds from job")),
      when(format, ["knockout"], model.field("extra_pairs", "Extra pairs when level")),
      when(format, ["round-robin", "swiss"], model.field("tie_breaks", "Tie-breaks")),
      ...openingFields(model, openings, hasStart && "start"),
      wide(model.field("pairs", "Pairs of games", { hint: pairs })),
      where.roster,
    ]),
    when(format, ["sprt"], nested("sprt", section("Test", model.table("sprt").rest()))),
    playerList(model, "players", "Players", starters, where.game),
    folded("Matches, seed and your own start", [
      ...tableFields(model, where.game),
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
    ]),
    folded("Adjudication, logs and unequal hosts", [
      model.field("log"),
      model.field("scale_clocks"),
      adjudicationFields(model.table("adjudication")),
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

export const adjudicationFields = (model) =>
  nested("adjudication", wide(group("div.fields", model.rest(), null)));

/** `key` holds the list. Without `game`, an own army is among the further fields. */
export function playerList(model, key, title, starters, game) {
  const rows = h("div.stack");
  let count = 0;
  const add = (player = {}) => {
    count += 1;
    const row = playerRow(model.table(key), game, count);
    rows.append(row);
    row.write({ name: `player ${count}`, ...player });
  };
  function write({ [key]: players }) {
    if (!players) return false;
    rows.replaceChildren();
    count = 0;
    players.forEach(add);
    return true;
  }
  async function read() {
    const players = await Promise.all([...rows.children].map((it) => it.read()));
    return players.length > 0 ? { [key]: players } : {};
  }
  model.omit(key);
  starters.forEach(add);
  const more = h("button.small", { type: "button", onclick: () => add() }, "Add a player");
  const list = h("fieldset", { name: key }, h("legend", title), h("div.stack", rows, h("div", more)));
  return Object.assign(list, { read, write });
}

function playerRow(model, game, number) {
  const others = [["random", "Random moves"], ["bot", "A bot on the workers"]];
  const limits = ["depth", "nodes", "time", "clock"];
  const [type, ...amounts] = limitFields(model, "Plays by", limits, others);
  model.omit("type", "protocol", "random");
  const isFor = (player) => (about) => about["x-players"]?.split(" ").includes(player);
  const army = game && model.field("army", "Own army", { placeholder: "None" });
  const row = group("div.entrant", [
    model.field("name", "Name"),
    type,
    ...amounts,
    meaning(type, "random", constant({ random: true })),
    meaning(type, "bot", botField(model)),
    when(type, ["bot"], model.field("time", "Seconds")),
    ...(army ? [when(game, gamesWith("example_armies"), army)] : []),
    folded("More", [
      ...model.rest(isFor("engine")).map((it) => when(type, limits, it)),
      when(type, limits, parametersField()),
      when(type, ["bot"], model.field("clock")),
      ...model.rest(isFor("named")).map((it) => when(type, ["bot"], it)),
      ...model.rest(),
    ]),
  ]);
  row.dataset.item = "";
  const label = `Remove player ${number}`;
  row.lastChild.before(h("button.quiet", { type: "button", onclick: () => row.remove(), "aria-label": label }, "✕"));
  return row;
}
