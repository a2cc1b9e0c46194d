// The leagues, kept current while any is rating.

import { number } from "../jobs/format.js";
import { poll, problemSlot, slot } from "../jobs/live.js";
import { get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { gameNamed } from "../shell/games.js";
import { setTitle } from "../shell/router.js";
import { mayWrite } from "../shell/user.js";
import { table } from "../shell/widgets.js";

/**
 * @typedef {object} Summary
 * @property {string} name
 * @property {string} game
 * @property {string} owner
 * @property {string} anchor
 * @property {number} entrants
 * @property {number} games
 * @property {string[]} open_jobs
 */

/**
 * @param {HTMLElement} root
 * @param {{signal: AbortSignal}} visit
 */
export default function (root, { signal }) {
  const problem = problemSlot();
  const list = slot("div.card", (/** @type {Summary[]} */ leagues) =>
    leagues.length > 0
      ? table(["League", "Game", ">Entrants", ">Games", "Anchor", "Owner"], leagues.map(row))
      : h("p.empty", "There are no leagues yet."),
  );

  async function refresh() {
    /** @type {{leagues: Summary[]}} */
    const { leagues } = await get("/api/leagues", { signal });
    list.show(leagues);
    return leagues.some((it) => it.open_jobs.length > 0);
  }

  setTitle("Leagues");
  const about = h("p.muted", "Standing rating lists. A newcomer plays the opponents that tell most about it.");
  const create = mayWrite() && h("a.button.primary", { href: "#/leagues/new/league" }, "Create a league");
  fill(root, h("div.page-head", h("div", h("h1", "Leagues"), about), create), problem, list);
  poll(refresh, signal, problem);
}

/** @param {Summary} league */
function row({ name, game, entrants, games, anchor, owner, open_jobs: jobs }) {
  const title = [h("a", { href: `#/leagues/${name}` }, name), jobs.length > 0 && [" ", h("span.badge.accent", "rating")]];
  return [title, gameNamed(game)?.title ?? game, number(entrants), number(games), anchor, owner];
}
