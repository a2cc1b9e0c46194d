// The form that creates a league, from a tournament's fields.

import { folded, group, section, textField } from "../jobs/forms/fields.js";
import { loadModel } from "../jobs/forms/model.js";
import { openingFields, tableFields, whereFields } from "../jobs/forms/shared.js";
import { adjudicationFields, playerList } from "../jobs/forms/tournament.js";
import { post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { navigate, setTitle } from "../shell/router.js";
import { aimFields } from "./entrants.js";

const PURPOSE = "The first player is the anchor, and stays at 0. The game and the openings hold for every later entrant.";
const OPENINGS = [["random-setups", "Random setups"], ["start", "The start, or your own"]];

/**
 * @param {HTMLElement} root
 * @param {{query: URLSearchParams, signal: AbortSignal}} visit
 */
export default async function (root, { query, signal }) {
  const model = await loadModel("tournament", "Submission");
  const rating = await loadModel("league", "Submission");
  if (signal.aborted || !model || !rating) return;
  const where = whereFields(model, query);
  const name = textField("league", "Name", { required: true, maxlength: 60, hint: "Letters, digits and any of - _ . +" });
  const parts = [
    section("League", [name, ...where.variant, ...openingFields(model, OPENINGS, null), where.roster]),
    playerList(model, "players", "Players", [{ name: "anchor", depth: 2 }], where.game),
    section("Rating", aimFields(rating)),
    folded("Matches, seed and your own start", [
      ...tableFields(model, where.game),
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
    ]),
    folded("Adjudication and unequal hosts", [model.field("scale_clocks"), adjudicationFields(model.table("adjudication"))]),
  ];
  const fields = group("div.stack", parts, null);
  const onsubmit = submitting(async () => {
    const given = await fields.read();
    await post("/api/leagues", given, { signal });
    navigate(`#/leagues/${given.league.trim().toLowerCase()}`);
  });
  const submit = h("button.primary", { "data-takes-refusals": true }, "Create the league");
  setTitle("New league");
  root.classList.add("new-job");
  fill(
    root,
    h("div.page-head", h("h1", "New league")),
    h("form.card.stack", { onsubmit }, h("p.muted", PURPOSE), fields, h("div", submit)),
  );
}
