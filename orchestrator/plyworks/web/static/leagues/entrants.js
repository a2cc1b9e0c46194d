// The forms that add entrants to a league, rate them further and retire them.

import { draftedForm } from "../jobs/forms/draft.js";
import { group } from "../jobs/forms/fields.js";
import { loadModel } from "../jobs/forms/model.js";
import { playerList } from "../jobs/forms/players.js";
import { slot } from "../jobs/live.js";
import { post, request } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { session } from "../shell/user.js";
import { attempt, field, select } from "../shell/widgets.js";

/** @typedef {import("../jobs/forms/model.js").Model} Model */

const SHIPPING = "A bot's own code joins from the command line, with ";

export const NOT_IN_A_LEAGUE = ["book"]; // A book in the cluster can change or go.

/** @param {Model} model */
export const aimFields = (model) => [
  model.field("precision", "Precision, in Elo", { hint: "Each entrant plays until its 95% interval is this narrow." }),
  model.field("max_games", "Most games for each"),
  model.field("priority"),
  Object.assign(/** @type {HTMLElement} */ (model.field("guests")), { hidden: !session.has_users }),
];

async function leagueModel() {
  return /** @type {Model} */ (await loadModel("league", "Submission"));
}

/**
 * @param {{name: string, game: string}} league
 * @param {() => void} onChange
 */
export async function addingCard({ name, game }, onChange) {
  const model = await leagueModel();
  const players = playerList(model, "players", "Entrants", [{ name: "", depth: 4 }], game, NOT_IN_A_LEAGUE);
  const fields = group("div.stack", [players, group("div.fields", aimFields(model), null)], null);
  async function send() {
    await post(`/api/leagues/${name}/entrants`, await fields.read(), {});
    card.open = false;
    scrollTo(0, 0);
    onChange();
  }
  const hint = h("p.small.muted", SHIPPING, h("code", `plyworks league add ${name} FILE.toml`), ".");
  const form = draftedForm("form.stack", { name: `entrants of ${name}`, label: "Add and rate", send }, fields, hint);
  const card = h("details.card.extension", h("summary", "Add an entrant"), form);
  return card;
}

/**
 * @param {string} name The league's.
 * @param {boolean} isOwn Whether the reader may retire entrants.
 * @param {() => void} onChange
 */
export async function changingCard(name, isOwn, onChange) {
  const path = `/api/leagues/${name}/entrants`;
  const aim = group("div.fields", aimFields(await leagueModel()), null);
  let chosen = "";
  /** @type {[string, boolean][]} Each entrant's name, and whether it has retired. */
  let entrants = [];

  const choice = slot("div.row.retiring", () => {
    const isRetired = Boolean(entrants.find(([it]) => it === chosen)?.[1]);
    const retire = attempt(async () => {
      await request("PATCH", path, /** @type {any} */ ({ body: { name: chosen, retired: !isRetired } }));
      onChange();
    });
    function onchange(/** @type {any} */ event) {
      chosen = event.target.value;
      choice.show(entrants, chosen);
    }
    return [
      field("Entrant", select({ onchange }, entrants.map(([it]) => it), chosen), null),
      isOwn && h("button", { type: "button", onclick: retire }, isRetired ? "Let it play again" : "Retire it"),
    ];
  });
  const onsubmit = submitting(async () => {
    await post(path, { entrants: [chosen], ...(await aim.read()) }, {});
    scrollTo(0, 0);
    onChange();
  });
  const submit = h("div", h("button.primary", { "data-takes-refusals": true }, "Rate it further"));
  const title = isOwn ? "Rate an entrant further, or retire it" : "Rate an entrant further";
  const card = h("details.card.extension", h("summary", title), h("form.stack", { onsubmit }, choice, aim, submit));

  card.show = (/** @type {{name: string, state: string}[]} */ standings) => {
    entrants = standings.map((it) => [it.name, it.state === "retired"]);
    chosen ||= entrants[0][0];
    choice.show(entrants, chosen);
  };
  return card;
}
