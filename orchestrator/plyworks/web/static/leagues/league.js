// One league: its standings and charts, its entrants' games, and what can be done to it.

import { resultView } from "../jobs/blocks.js";
import { card } from "../jobs/format.js";
import { poll, problemSlot, slot } from "../jobs/live.js";
import { del, get } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { downloadLink } from "../shell/downloads.js";
import { navigate, setTitle } from "../shell/router.js";
import { mayChange, mayWrite } from "../shell/user.js";
import { attempt, notice } from "../shell/widgets.js";
import { addingCard, changingCard } from "./entrants.js";
import { leagueGames } from "./games.js";

const DOWNLOADS = ["standings.csv", "results.csv", "games.pgn", "games.jsonl"];

/**
 * @param {HTMLElement} root
 * @param {{params: {name: string}, query: URLSearchParams, signal: AbortSignal}} visit
 */
export default async function (root, { params, query, signal }) {
  const first = await get(`/api/leagues/${params.name}/blocks`, { signal });
  const { name, owner, jobs } = first.league;
  const path = `/api/leagues/${name}`;
  const isOwn = mayChange(owner);
  const [adding, changing] = mayWrite() ? await Promise.all([addingCard(first.league, follow), changingCard(name, isOwn, follow)]) : [];
  if (signal.aborted) return;
  const games = leagueGames(path, query, signal);
  const result = resultView({ id: jobs[0], showEntry: () => {}, showGames: games.narrow });
  const problem = problemSlot();
  const running = slot("div.live-part", (/** @type {string[]} */ ids) =>
    ids.length > 0 &&
    notice(["Rating now: ", ids.map((id, i) => [i > 0 && ", ", h("a", { href: `#/jobs/${id}` }, `job ${id}`)])], "accent"),
  );
  let following = 0;

  /** @param {{league: Record<string, any>, blocks: Record<string, any>[]}} presentation */
  function show({ league, blocks }) {
    result.show(blocks, null);
    running.show(league.open_jobs);
    games.show(league.standings);
    changing?.show(league.standings);
    return league.open_jobs.length > 0;
  }

  /** Asks the server only while somebody is being rated. */
  function follow() {
    const turn = ++following;
    async function refresh() {
      const presentation = await get(`${path}/blocks`, { signal });
      return turn === following && show(presentation);
    }
    poll(refresh, signal, problem);
  }

  const drop = attempt(async () => {
    if (!confirm(`Drop the league ${name} for good, with all its games and builds?`)) return;
    await del(path, {});
    navigate("#/leagues");
  });
  const trail = h("p.small.muted", h("a", { href: "#/leagues" }, "Leagues"), owner && ` · by ${owner}`);
  const head = h("div.page-head", h("div", trail, h("h1", name)), isOwn && h("button.small.danger", { onclick: drop }, "Drop"));
  const files = DOWNLOADS.map((it) => downloadLink("a.button.small", { path: `${path}/downloads/${it}`, name: `${name}-${it}` }, `↓ ${it}`));
  setTitle(name);
  root.classList.add("league");
  fill(root, head, problem, running, result, adding, changing, games, card("Downloads", h("div.row", files)));
  if (show(first)) follow();
}
