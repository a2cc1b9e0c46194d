import { h } from "../../shell/dom.js";
import {
  choiceField, constant, folded, group, linesField, numberField, section, textField, when,
} from "./fields.js";
import { limitFields, seedField, whereFields } from "./shared.js";

export const purpose = "Rate players against each other, with each opening from every seat.";

const FORMATS = [
  ["round-robin", "Round robin"],
  ["gauntlet", "Gauntlet: first against the rest"],
  ["swiss", "Swiss"],
  ["sprt", "SPRT: is the first stronger?"],
];

export function parts(query) {
  const where = whereFields(query);
  const format = choiceField("format", "Format", FORMATS);
  const pairs = numberField("pairs", "Pairs of games", { value: 50, hint: "For each pairing." });
  const openings = [["", "Random setups"], ["start", "The start"]];
  const matches = [
    ["", "One round"],
    ["standard", "Standard: 3 points"],
    ["long", "Long: 7 points"],
    ["marathon", "Marathon: 15 points"],
  ];
  return [
    section("Event", [
      textField("name", "Title", { placeholder: "Optional" }),
      ...where.variant,
      format,
      when(format, ["round-robin", "gauntlet", "swiss"], pairs),
      when(format, ["sprt"], numberField("pairs", "Most pairs to play", { value: 20_000 })),
      when(format, ["swiss"], numberField("rounds", "Rounds", { value: 5 })),
      choiceField("openings", "Openings", openings),
      where.roster,
    ]),
    when(format, ["sprt"], sprtFields()),
    playerList(where.game),
    folded("Matches, seed and your own openings", [
      when(where.game, ["kamisado"], choiceField("match", "Each game is", matches)),
      when(where.game, ["specdescent"], numberField("seats", "Seats", { min: 2, max: 3, placeholder: 2 })),
      numberField("random_plies", "Random plies after each opening", { min: 0, placeholder: "Default" }),
      seedField(),
      ...where.start,
      linesField("openings", "Lines", "A position or a list of moves on each line."),
    ]),
  ];
}

function sprtFields() {
  const figure = (key, label, value, min) => numberField(key, label, { value, min, step: "any" });
  const fields = section("Test", [
    figure("elo0", "Elo if no stronger", 0, null),
    figure("elo1", "Elo if stronger", 10, null),
    figure("alpha", "Risk of a false yes", 0.05, 0),
    figure("beta", "Risk of a false no", 0.05, 0),
  ]);
  const { read } = fields;
  return Object.assign(fields, { read: async () => ({ sprt: await read() }) });
}

function playerList(game) {
  const rows = h("div.stack");
  let count = 0;
  const add = (name, depth) => {
    count += 1;
    rows.append(playerRow(game, name ?? `player ${count}`, depth, count));
  };
  add("deep", 6);
  add("shallow", 2);
  const more = h("button.small", { type: "button", onclick: () => add(null, 4) }, "Add a player");
  const read = async () => ({ players: await Promise.all([...rows.children].map((it) => it.read())) });
  const list = h("fieldset", h("legend", "Players"), h("div.stack", rows, h("div", more)));
  return Object.assign(list, { read });
}

function playerRow(game, name, depth, number) {
  const others = [["random", "Random moves"], ["bot", "A bot on the workers"]];
  const [type, ...amounts] = limitFields("Plays by", { depth, nodes: 10_000, time: 0.1 }, others);
  const row = group("div.entrant", [
    textField("name", "Name", { value: name, required: true, maxlength: 60 }),
    type,
    ...amounts,
    when(type, ["random"], constant({ random: true })),
    when(type, ["bot"], textField("bot", "Bot's name", { required: true })),
    when(type, ["bot"], numberField("time", "Seconds", { value: 1, min: 0.001, step: "any" })),
    when(game, ["specdescent"], textField("army", "Own army", { placeholder: "None" })),
  ]);
  const label = `Remove player ${number}`;
  row.append(h("button.quiet", { type: "button", onclick: () => row.remove(), "aria-label": label }, "✕"));
  return row;
}
