import { h } from "../../shell/dom.js";
import { botField } from "./bots.js";
import { choiceField, folded, group, linesField, meaning, section, when } from "./fields.js";
import { limitFields, openingLines, tableFields, whereFields } from "./shared.js";
import { adjudicationFields } from "./tournament.js";

/** @typedef {import("./model.js").Model} Model */

export const purpose = "Find better values for our engine's search or a bot's options, by SPSA.";

const LIMITS = ["nodes", "depth", "time"];

/**
 * @param {Model} model
 * @param {URLSearchParams} query
 */
export function parts(model, query) {
  const where = whereFields(model, query);
  model.omit("openings", "openbench", "depth", "nodes", "time", "clock"); // The player has its limit.
  return [
    section("Tune", [
      ...where.variant,
      ...tableFields(model, where.game),
      model.field("pairs", "Pairs of games"),
      model.field("closing_pairs", "Pairs against the start"),
      where.roster,
    ]),
    playerFields(model.table("players")),
    parameterList(model.table("parameters")),
    folded("OpenBench's lines", [
      linesField("openbench", "Parameters' lines", model.about("openbench").description),
    ]),
    folded("Seed, your own openings and adjudication", [
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
      openingLines(),
      adjudicationFields(model.table("adjudication")),
    ]),
  ];
}

/** @param {Model} model */
function playerFields(model) {
  const [type, ...amounts] = limitFields(model, "Plays by", LIMITS, [["bot", "A bot on the workers"]]);
  const fields = section("Player", [
    model.field("name", "Name", { value: "mine" }),
    type,
    ...amounts,
    meaning(type, "bot", botField(model)),
    when(type, ["bot"], model.field("time", "Seconds")),
  ]);
  const { read, write } = /** @type {any} */ (fields);
  return Object.assign(fields, {
    read: async () => ({ players: [await read()] }),
    write: (/** @type {any} */ given) => write(given.players?.[0] ?? {}),
  });
}

/** @param {Model} model */
function parameterList(model) {
  const rows = h("div.stack");
  const add = () => rows.append(parameterRow(model));
  add();
  async function read() {
    const given = await Promise.all([...rows.children].map((it) => it.read()));
    return { parameters: given.filter((it) => Object.values(it).some((value) => value != null)) };
  }
  /** @param {{parameters?: object[]}} given */
  function write({ parameters }) {
    rows.replaceChildren(...(parameters ?? [{}]).map(() => parameterRow(model)));
    return parameters?.map((it, index) => rows.children[index].write(it)).some(Boolean);
  }
  const more = h("button.small", { type: "button", onclick: add }, "Add a parameter");
  const list = h("fieldset", { name: "parameters" }, h("legend", "Parameters"), h("div.stack", rows, h("div", more)));
  return Object.assign(list, { read, write });
}

/**
 * It may stay empty, where OpenBench's lines give the parameters.
 * @param {Model} model
 */
function parameterRow(model) {
  const labels = { name: "Option", start: "Start", min: "Min", max: "Max" };
  const row = group("div.entrant", [
    ...Object.entries(labels).map(([key, label]) => model.field(key, label, { required: false })),
    folded("Type and step", [
      choiceField("type", "Type", [["", "As its numbers are"], ["int", "Whole"], ["float", "Fractions"]]),
      model.field("c_end"),
      model.field("r_end"),
    ]),
  ]);
  row.dataset.item = "";
  const remove = { type: "button", onclick: () => row.remove(), "aria-label": "Remove this parameter" };
  row.lastChild.before(h("button.quiet", remove, "✕"));
  return row;
}
