// Fields that several kinds of job have.

import { games } from "../../shell/games.js";
import { suggestions } from "../../shell/suggestions.js";
import { capital } from "../format.js";
import { choiceField, following, linesField, meaning, textField, when, wide } from "./fields.js";

export const gamesWith = (option) => games.filter((it) => it[option]).map((it) => it.name);

/** A part that is made for the chosen game, from what that declares. */
export const byGame = (choice, make) =>
  following(choice, (name) => make(games.find((it) => it.name === name)));

/** The game, and where in it the job starts. A link's query can fill these in. */
export function whereFields(model, query, { usualGame = "", armiesHint = "" } = {}) {
  const given = (name) => ({ value: query.get(name) ?? "" });
  const game = choiceField("game", "Game", games.map((it) => [it.name, it.title]), query.get("game") ?? usualGame);
  const rules = byGame(game, ({ name, rule_sets: sets, takes_other_rules: takesOthers }) => {
    const chosen = name === (query.get("game") ?? name) ? query.get("rules") : null;
    if (takesOthers) {
      const typed = model.field("rules", "Rules", { value: chosen, placeholder: sets[0] });
      typed.append(suggestions(typed.input, sets));
      return typed;
    }
    return sets.length > 0 && choiceField("rules", "Rules", sets.map((it) => [it, capital(it)]), chosen);
  });
  const armies = byGame(game, ({ example_armies: example }) =>
    example &&
    model.field("armies", "Armies", { ...given("armies"), placeholder: `Such as ${example}`, hint: armiesHint }),
  );
  const position = model.field("position", "Position", {
    ...given("position"),
    placeholder: "The start of the game",
  });
  const moves = model.field("moves", "Moves", { ...given("moves"), placeholder: "None" });
  model.omit("game", "rules", "armies");
  return {
    game,
    armies,
    variant: [game, rules, armies],
    start: [wide(position), wide(moves)],
    roster: when(game, gamesWith("takes_roster"), model.field("roster")),
  };
}

const UNITS = { depth: "Plies", nodes: "Nodes", time: "Seconds", clock: "Clock", games: "Games", position_nodes: "Nodes in all" };

/** A choice between limits, and each one's number. `others` are further choices, without one. */
export function limitFields(model, label, keys, others = [], chosen = null) {
  const choices = [...keys.map((key) => [key, key === "position_nodes" ? "Nodes for all moves" : capital(key)]), ...others];
  const choice = choiceField(null, label, choices, chosen);
  const amount = (key) => meaning(choice, key, model.field(key, UNITS[key], { required: true }));
  return [choice, ...keys.map(amount)];
}

export function matchField(model, game, label, none) {
  model.omit("match");
  return byGame(game, ({ match_lengths: lengths }) => {
    const choices = Object.entries(lengths).map(([name, points]) => [name, `${capital(name)}: to ${points}`]);
    return choices.length > 0 && choiceField("match", label, [["", none], ...choices]);
  });
}

/** The length of a match and the number of seats, where the game offers a choice. */
export function tableFields(model, game) {
  model.omit("seats");
  const match = matchField(model, game, "Each game is", "One round");
  return [match, byGame(game, (it) => it.seat_counts.length > 1 && model.field("seats", "Seats"))];
}

export const openingLines = () =>
  linesField("openings", "Lines", "A position or a list of moves on each line.");

/** A choice between named openings, and the user's own lines. */
export function openingFields(model, choices, chosen) {
  model.omit("openings");
  const choice = choiceField("openings", "Openings", [...choices, ["own", "Your own lines"], ["book", "A standing book"]], chosen);
  const lines = openingLines();
  const { read } = lines;
  lines.read = async () => ({ openings: "\n", ...(await read()) }); // None is an error, and no name.
  const book = textField("openings", "Name of the book", { required: true });
  const { write } = book;
  const isName = (it) => /^[\w-]+$/.test(it) && !Array.isArray(it) && !["start", "random-setups"].includes(it);
  book.write = (given) => isName(given.openings) && write(given);
  return [choice, meaning(choice, "own", lines), meaning(choice, "book", book)];
}
