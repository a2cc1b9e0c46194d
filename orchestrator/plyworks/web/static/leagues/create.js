// The form that creates a league, from a tournament's fields.

import { draftedForm } from "../jobs/forms/draft.js";
import { folded, group, section, textField } from "../jobs/forms/fields.js";
import { loadModel } from "../jobs/forms/model.js";
import { playerList } from "../jobs/forms/players.js";
import { adjudicationFields, openingFields, tableFields, whereFields } from "../jobs/forms/shared.js";
import { post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { navigate, setTitle } from "../shell/router.js";
import { NOT_IN_A_LEAGUE, aimFields } from "./entrants.js";

const PURPOSE = "The first player is the anchor, and stays at 0. The game and the openings hold for every later entrant.";

/**
 * @param {HTMLElement} root
 * @param {{query: URLSearchParams, signal: AbortSignal}} visit
 */
export default async function (root, { query, signal }) {
  const model = await loadModel("tournament", "Submission");
  const rating = await loadModel("league", "Submission");
  if (signal.aborted || !model || !rating) return;
  const where = whereFields(model, query);
  const name = textField("league", "League’s name", { required: true, maxlength: 60, hint: "Letters, digits and any of - _ . +" });
  const [match, seats] = tableFields(model, where);
  const parts = [
    section("League", [name, ...where.variant, ...openingFields(model, query), where.roster]),
    playerList(model, "players", "Players", [{ name: "anchor", depth: 2 }], where.game, NOT_IN_A_LEAGUE),
    section("Rating", aimFields(rating)),
    folded("Matches, seed and your own start", [
      match,
      seats,
      model.field("random_plies"),
      model.field("seed"),
      ...where.start,
    ]),
    folded("Adjudication, logs and unequal hosts", [
      model.field("log"),
      model.field("scale_clocks"),
      adjudicationFields(model.table("adjudication"), match),
    ]),
  ];
  const fields = group("div.stack", parts, null);
  async function send() {
    const given = await fields.read();
    await post("/api/leagues", given, { signal });
    navigate(`#/leagues/${given.league.trim().toLowerCase()}`);
  }
  setTitle("New league");
  root.classList.add("new-job");
  fill(
    root,
    h("div.page-head", h("h1", "New league")),
    draftedForm("form.card.stack", { name: location.hash, label: "Create the league", send }, h("p.muted", PURPOSE), fields),
  );
}
