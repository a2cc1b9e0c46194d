// Fields that several kinds of job have.

import { get } from "../../shell/api.js";
import { FieldError } from "../../shell/complaints.js";
import { h } from "../../shell/dom.js";
import { games } from "../../shell/games.js";
import { suggestions } from "../../shell/suggestions.js";
import { capital } from "../format.js";
import {
  choiceField, following, group, linesField, meaning, nested, onlyIf, textField, when, wide,
} from "./fields.js";

export const gamesWith = (option) => games.filter((it) => it[option]?.length ?? it[option]).map((it) => it.name);

/** `game` is the choice of the game, or its name. */
export function inGamesWith(game, option, shown) {
  if (game.input) return when(game, gamesWith(option), shown);
  return onlyIf(shown, () => gamesWith(option).includes(game), shown);
}

/** A part that is made for the chosen game, from what that declares. */
export const byGame = (choice, make) =>
  following(choice, (name) => make(games.find((it) => it.name === name)));

/** The game, and where in it the job starts. A link's query can fill these in. */
export function whereFields(model, query, { usualGame = "", armiesHint = "", offered = games } = {}) {
  const given = (name) => ({ value: query.get(name) ?? "" });
  const game = choiceField("game", "Game", offered.map((it) => [it.name, it.title]), query.get("game") ?? usualGame);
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
    rules,
    armies,
    variant: [game, rules, armies],
    start: [wide(position), wide(moves)],
    roster: when(game, gamesWith("takes_roster"), model.field("roster")),
  };
}

const UNITS = { depth: "Plies", nodes: "Nodes", time: "Seconds", clock: "Clock", games: "Games", position_nodes: "Nodes in all" };

/** A choice between limits, and each one's number. `others` are further choices, without one. */
export function limitFields(model, label, keys, others = [], chosen = "") {
  const choices = [...keys.map((key) => [key, key === "position_nodes" ? "Nodes for all moves" : capital(key)]), ...others];
  const choice = choiceField(null, label, choices, chosen);
  const amount = (key) => meaning(choice, key, model.field(key, UNITS[key], { required: true }));
  return [choice, ...keys.map(amount)];
}

export function matchField(model, { game, rules }, label, none) {
  model.omit("match");
  return byGame(game, ({ match_lengths: lengths, match_rules: needed }) => {
    const choices = Object.entries(lengths).map(([name, points]) => [name, `${capital(name)}: to ${points}`]);
    const match = choices.length > 0 && choiceField("match", label, [["", none], ...choices]);
    if (match) match.input.addEventListener("change", () => match.input.value && rules.write({ rules: needed }));
    return match;
  });
}

/** The length of a match and the number of seats, where the game offers a choice. */
export function tableFields(model, where) {
  model.omit("seats");
  const match = matchField(model, where, "Each game is", "One round");
  return [match, byGame(where.game, (it) => it.seat_counts.length > 1 && model.field("seats", "Seats"))];
}

/** Only single games are adjudicated, so the fields go when a match is chosen. */
export function adjudicationFields(model, match) {
  const fields = wide(group("fieldset", [group("div.fields", model.rest())], h("legend", "Adjudication")));
  return onlyIf(match, () => !match.firstChild?.input.value, nested("adjudication", fields));
}

/** It offers the names of the standing books. */
export function bookNameField(key, label, attributes) {
  const part = textField(key, label, attributes);
  async function offer() {
    const { books } = await get("/api/books").catch(() => ({ books: [] }));
    part.append(suggestions(part.input, books.map((it) => it.name)));
  }
  const { read } = part;
  part.read = () => {
    if (/^[\w-]*$/.test(part.input.value.trim())) return read();
    throw new FieldError("A book’s name has only letters, digits, - and _.", part.input);
  };
  part.input.addEventListener("focus", offer, { once: true });
  return part;
}

const NAMED_OPENINGS = [["random-setups", "Random setups"], ["start", "The start, or your own"]];

/** A choice between named openings, and the user's own lines. A link may give a start. */
export function openingFields(model, query, choices = NAMED_OPENINGS) {
  const chosen = (query.has("position") || query.has("moves")) && "start";
  model.omit("openings");
  const choice = choiceField("openings", "Openings", [...choices, ["own", "Your own lines"], ["book", "A standing book"]], chosen);
  const lines = linesField("openings", "Lines", "A position or a list of moves on each line.");
  const { read } = lines;
  lines.read = async () => ({ openings: "\n", ...(await read()) }); // None is an error, and no name.
  const book = bookNameField("openings", "Name of the book", { required: true });
  const { write } = book;
  const isName = (it) => /^[\w-]+$/.test(it) && !Array.isArray(it) && !["start", "random-setups"].includes(it);
  book.write = (given) => isName(given.openings) && write(given);
  const ofLists = [model.field("opening_plies", "Plies of each opening", { placeholder: "All" }), model.field("shuffle")];
  return [
    choice,
    meaning(choice, "own", lines),
    meaning(choice, "book", book),
    ...ofLists.map((it) => when(choice, ["own", "book"], it)),
  ];
}
