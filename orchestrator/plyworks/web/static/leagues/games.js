// An entrant's games from all of a league's jobs: a list to choose from, and a viewer.

import { card } from "../jobs/format.js";
import { slot } from "../jobs/live.js";
import { gameCard } from "../jobs/results/game.js";
import { chooser, pager } from "../jobs/results/lists.js";
import { request } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { link, replaceQuery } from "../shell/router.js";
import { attempt, field, select, table } from "../shell/widgets.js";

/** @typedef {Record<string, any>} Game */

const PAGE = 10;
const RESULTS = [["", "Any"], ["win", "Won"], ["draw", "Drawn"], ["loss", "Lost"]];

/**
 * @param {string} path The league's.
 * @param {URLSearchParams} query
 * @param {AbortSignal} signal
 */
export function leagueGames(path, query, signal) {
  let filter = { player: query.get("player") ?? "", opponent: query.get("opponent") ?? "", result: "" };
  /** @type {string[]} */
  let names = [];
  /** @type {Game[]} */
  let games = [];
  let [page, chosen, hasMore, played, loads, viewed] = [0, 0, false, -1, 0, ""];

  /**
   * @param {string} holder The path of a league or a job.
   * @param {Record<string, unknown>} options
   * @returns {Promise<Game[]>}
   */
  async function fetchGames(holder, options) {
    const response = await request("GET", `${holder}/downloads/games.jsonl`, /** @type {any} */ ({ query: options, signal }));
    return (await response.text()).split("\n").filter(Boolean).map((/** @type {string} */ line) => JSON.parse(line));
  }

  const load = attempt(async () => {
    const turn = ++loads;
    const found = await fetchGames(path, { ...filter, skip: page * PAGE, limit: PAGE + 1 });
    if (turn !== loads) return;
    [games, hasMore] = [found.slice(0, PAGE), found.length > PAGE];
    await view(Math.min(chosen, Math.max(games.length - 1, 0)));
  });

  async function view(/** @type {number} */ row) {
    chosen = row;
    list.show(games.map(keyOf), filter.player, chosen, page, hasMore);
    const key = games[row] ? keyOf(games[row]) : "";
    if (key === viewed) return;
    viewed = key;
    if (!key) return void fill(viewer);
    const { job, index } = games[row];
    const [game] = await fetchGames(`/api/jobs/${job}`, { index, positions: "true" });
    const origin = h("a.button.small", { href: link(`/jobs/${job}`, { game: index }) }, "In its job");
    if (key === viewed) fill(viewer, gameCard(game, game.players.join(" – "), origin, null));
  }

  /** @param {Partial<typeof filter>} changes */
  function narrow(changes) {
    filter = { ...filter, ...changes };
    [page, chosen] = [0, 0];
    replaceQuery({ player: filter.player, opponent: filter.opponent });
    filters.show(names, filter);
    load();
  }

  function turnPage(/** @type {number} */ step) {
    [page, chosen] = [page + step, 0];
    load();
  }

  const choose = attempt(async (/** @type {number} */ row) => {
    await view(row);
    viewer.scrollIntoView({ block: "nearest" });
  });
  const filters = slot("div.filters", () => {
    /** @type {(key: keyof typeof filter, label: string, choices: unknown[]) => HTMLElement} */
    const choice = (key, label, choices) => {
      const onchange = (/** @type {any} */ event) => narrow({ [key]: event.target.value });
      return field(label, select({ onchange }, choices, filter[key]), null);
    };
    const others = names.filter((it) => it !== filter.player);
    return [choice("player", "Games of", names), choice("opponent", "Against", [["", "Any"], ...others]), choice("result", "Result", RESULTS)];
  });
  const list = slot("div.stack", () => {
    if (games.length === 0) return h("p.empty", "No such games.");
    const rows = table([">#", "Against", ">Seat", "Result", "Ending"], games.map((it, i) => [page * PAGE + i + 1, ...cells(it, filter.player)]));
    return [chooser(rows, chosen, choose), (page > 0 || hasMore) && pager(`Page ${page + 1}`, page > 0, hasMore, turnPage)];
  });
  const viewer = h("div.live-part");
  const element = h("div.split.games", card("Games", filters, list), viewer);

  element.show = (/** @type {{name: string, games: number}[]} */ standings) => {
    names = standings.map((it) => it.name);
    if (!names.includes(filter.player)) filter = { player: names[0], opponent: "", result: "" };
    filters.show(names, filter);
    const count = standings.reduce((sum, it) => sum + it.games, 0);
    if (count !== played && !hasMore) load(); // New games come last.
    played = count;
  };
  element.narrow = (/** @type {string} */ player, opponent = "") => {
    narrow({ player, opponent, result: "" });
    element.scrollIntoView({ behavior: "smooth" });
  };
  return element;
}

const keyOf = (/** @type {Game} */ { job, index }) => `${job} ${index}`;

/**
 * @param {Game} game
 * @param {string} player
 */
function cells({ players, points, reason }, player) {
  const seat = players.indexOf(player);
  const result = points[seat] === 1 ? h("strong", "won") : points[seat] === 0 ? "lost" : "drawn";
  return [h("span.name", players.filter((/** @type {string} */ it) => it !== player).join(", ")), seat + 1, result, reason];
}
