// The form of a tune.

import { h } from "../../shell/dom.js";
import { gameNamed, games } from "../../shell/games.js";
import { suggestions } from "../../shell/suggestions.js";
import { notice, table } from "../../shell/widgets.js";
import { choiceField, folded, group, linesField, section, when } from "./fields.js";
import { playerParts } from "./players.js";
import { rowList } from "./rows.js";
import { adjudicationFields, byGame, gamesWith, openingFields, tableFields, whereFields } from "./shared.js";

/** @typedef {import("./model.js").Model} Model */

export const purpose = "Find better values for our engine's search or a bot's options, by SPSA.";

const OUR_LIMITS = ["nodes", "depth", "time", "clock"];

/**
 * @param {Model} model
 * @param {URLSearchParams} query
 */
export function parts(model, query) {
  const where = whereFields(model, query, { usualGame: gamesWith("search_parameters")[0] });
  model.omit("openbench", ...OUR_LIMITS); // The player has its limit.
  const player = playerParts(model.table("players"), where.game, true);
  const declared = () =>
    OUR_LIMITS.includes(player.type.input.value) ? (gameNamed(where.game.input.value)?.search_parameters ?? []) : [];
  const makeParts = () => parameterParts(model.table("parameters"), declared);
  const list = rowList({ key: "parameters", title: "Parameters", noun: "parameter", makeParts }, [{}]);
  const [match, seats] = tableFields(model, where);
  return [
    section("Tune", [
      model.field("name", "Title", { placeholder: "Optional" }),
      ...where.variant,
      match,
      seats,
      model.field("pairs", "Pairs of games"),
      model.field("closing_pairs", "Pairs against the start"),
      where.roster,
    ]),
    onlyPlayer(player.parts),
    when(player.type, OUR_LIMITS, group("div", [byGame(where.game, (/** @type {any} */ it) => ourOptions(it, list))], null)),
    list,
    folded("OpenBench's lines", [
      linesField("openbench", "Parameters' lines", model.about("openbench").description),
    ]),
    folded("Seed, your own openings and adjudication", [
      model.field("random_plies"),
      model.field("seed"),
      ...openingFields(model, query),
      ...where.start,
      adjudicationFields(model.table("adjudication"), match),
    ]),
  ];
}

/** @param {any[]} fields */
function onlyPlayer(fields) {
  const row = group("div.entrant", fields, null);
  row.dataset.item = "";
  row.write({ name: "mine" });
  return Object.assign(h("fieldset", { name: "players" }, h("legend", "Player"), row), {
    read: async () => ({ players: [await row.read()] }),
    write: (/** @type {any} */ given) => row.write(given.players?.[0] ?? {}),
  });
}

/** @param {import("../../shell/games.js").SearchParameter} option */
const wholeRange = ({ name, default: start, least: min, most: max }) => ({ name, start, min, max });

/**
 * @param {import("../../shell/games.js").Game} game
 * @param {ReturnType<typeof rowList>} list
 */
function ourOptions({ title, search_parameters: options }, list) {
  const others = games.filter((it) => it.search_parameters.length > 0).map((it) => `, or choose ${it.title}`);
  const rows = options.map((option) => {
    function onclick() {
      const named = (/** @type {string} */ name) => list.rows().find((/** @type {any} */ it) => it.querySelector("input").value === name);
      if (named(option.name)) return;
      if (named("")) named("").write(wholeRange(option));
      else list.add(wholeRange(option));
    }
    return [
      [h("button.small", { type: "button", onclick }, option.name), h("div.small.muted", option.meaning)],
      option.default,
      h("span.unbroken", `${option.least} to ${option.most}`),
    ];
  });
  const shown = rows.length > 0
    ? h("fieldset.our-options", h("legend", "Our engine’s options"), h("p.small.muted", `Choose any of these ${rows.length} to tune it over its whole range.`), table(["Option", ">Default", ">Range"], rows))
    : notice(`Our engine has nothing to tune in ${title}. Tune a bot${others.join("")}.`, "warn");
  return Object.assign(shown, { read: () => ({}), write: () => false });
}

/**
 * They may stay empty, where OpenBench's lines give the parameters.
 * @param {Model} model
 * @param {() => {name: string}[]} declared The options that the player is known to have.
 */
function parameterParts(model, declared) {
  const labels = { name: "Option", start: "Start", min: "Min", max: "Max" };
  /** @type {any[]} */
  const [name, ...numbers] = Object.entries(labels).map(([key, label]) => model.field(key, label, { required: false }));
  name.input.addEventListener("focus", () => {
    name.input.list?.remove();
    name.append(suggestions(name.input, declared().map((it) => it.name)));
  });
  return [
    name,
    ...numbers,
    folded("Type and step", [
      choiceField("type", "Type", [["", "As its numbers are"], ["int", "Whole"], ["float", "Fractions"]]),
      model.field("c_end"),
      model.field("r_end"),
    ]),
  ];
}
