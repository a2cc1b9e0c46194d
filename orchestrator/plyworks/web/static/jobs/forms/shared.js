// Fields that several kinds of job have.

import { choiceField, fileField, numberField, textField, when, wide } from "./fields.js";

/** The game, and where in it the job starts. A link's query can fill these in. */
export function whereFields(query) {
  const given = (name) => ({ value: query.get(name) ?? "" });
  const games = [["kamisado", "Kamisado"], ["specdescent", "SpecDescent"]];
  const game = choiceField("game", "Game", games, query.get("game"));
  const ruleSets = [["ladder", "Ladder"], ["official", "Official"]];
  const rules = choiceField("rules", "Rules", ruleSets, query.get("rules"));
  const armies = textField("armies", "Armies", {
    ...given("armies"),
    placeholder: "Such as R2RN1/M3NS3",
  });
  const roster = fileField("roster", "Roster", "text", { hint: "A TOML file of your own pieces." });
  const position = textField("position", "Position", {
    ...given("position"),
    placeholder: "The start of the game",
  });
  const moves = textField("moves", "Moves", { ...given("moves"), placeholder: "None" });
  return {
    game,
    variant: [game, when(game, ["kamisado"], rules), when(game, ["specdescent"], armies)],
    start: [wide(position), wide(moves)],
    roster: when(game, ["specdescent"], roster),
  };
}

const LIMITS = {
  depth: ["Depth", "Plies", {}],
  nodes: ["Nodes", "Nodes", {}],
  time: ["Time", "Seconds", { min: 0.001, step: "any" }],
};

/** A choice between limits, and each one's number. `others` are further choices, without one. */
export function limitFields(label, values, others = [], chosen = null) {
  const keys = Object.keys(values);
  const choices = [...keys.map((key) => [key, LIMITS[key][0]]), ...others];
  const choice = choiceField(null, label, choices, chosen);
  const amounts = keys.map((key) => {
    const [, unit, attributes] = LIMITS[key];
    const amount = numberField(key, unit, { ...attributes, value: values[key], required: true });
    return when(choice, [key], amount);
  });
  return [choice, ...amounts];
}

export const seedField = () =>
  numberField("seed", "Seed", { placeholder: 1, min: 0, hint: "For every random choice." });
