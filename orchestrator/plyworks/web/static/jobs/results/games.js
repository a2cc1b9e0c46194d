// The games of a tournament or of self-play: a list to choose from, and a viewer.

import { post, request } from "../../shell/api.js";
import { fill, h } from "../../shell/dom.js";
import { here, navigate, replaceQuery } from "../../shell/router.js";
import { attempt, field, select, table } from "../../shell/widgets.js";
import { card } from "../format.js";
import { slot } from "../live.js";
import { gameCard, seatNames } from "./game.js";
import { chooser, pager } from "./lists.js";
import { logFold } from "./log.js";

const PAGE = 10;

export function gameBrowser({ id, query, signal, downloads, shown }) {
  let starts = [0]; // The first index of this page, and of each before it.
  let filter = {};
  let [games, hasMore, played, names] = [[], false, 0, []];
  let chosen = /^\d+$/.test(query.get("game")) ? Number(query.get("game")) : null;
  let [replayable, seated] = [[], []];
  let [viewed, loads, isLinked] = [null, 0, chosen != null];

  async function fetchGames(options) {
    const path = `/api/jobs/${id}/downloads/games.jsonl`;
    const text = await (await request("GET", path, { query: options, signal })).text();
    return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
  }

  const load = attempt(async () => {
    const turn = ++loads;
    const found = await fetchGames({ ...filter, start: starts.at(-1), limit: PAGE + 1 });
    if (turn !== loads) return;
    [games, hasMore] = [found.slice(0, PAGE), found.length > PAGE];
    await view(chosen ?? games[0]?.index);
  });

  async function view(index) {
    chosen = index;
    list.show(games.map((it) => it.index), chosen, starts.length, hasMore, played > 0);
    if (index == null || index === viewed) return;
    viewed = index;
    const [game] = await fetchGames({ index, positions: "true" });
    if (game && index === viewed) {
      const hasLog = downloads.includes("logs.jsonl");
      seated = game.players;
      offerReplay();
      fill(viewer, gameCard(game, null, again, hasLog && logFold(id, index)));
      shown.game = String(index);
      if (here().query.has("game")) replaceQuery(shown);
    }
    if (isLinked) viewer.scrollIntoView();
    isLinked = false;
  }

  const again = slot("div.live-part", (index, isPossible) => isPossible && againButton(id, index));
  const offerReplay = () => again.show(viewed, seated.length > 0 && seated.every((it) => replayable.includes(it)));

  const choose = attempt(async (row) => {
    replaceQuery({ game: String(games[row].index) });
    await view(games[row].index);
    viewer.scrollIntoView({ block: "nearest" });
  });

  function turnPage(step) {
    starts = step > 0 ? [...starts, games.at(-1).index + 1] : starts.slice(0, -1);
    load();
  }

  function narrow(changes) {
    filter = { ...filter, ...changes };
    if (!filter.player) filter = {};
    [starts, chosen] = [[0], null];
    filters.show(names, filter);
    load();
  }

  const filters = slot("div.filters", (names, filter) => {
    const choice = (key, label, choices) => {
      const onchange = (event) => narrow({ [key]: event.target.value });
      const disabled = key !== "player" && !filter.player;
      return field(label, select({ onchange, disabled }, [["", "Any"], ...choices], filter[key]));
    };
    const results = [["win", "Won"], ["draw", "Drawn"], ["loss", "Lost"]];
    return names.length > 0 && [
      choice("player", "Player", names),
      choice("opponent", "Against", names),
      choice("result", "Result", results),
    ];
  });
  const list = slot("div.stack", (indexes, chosen, page, hasMore, hasGames) => {
    if (!games.length) return h("p.empty", hasGames ? "No such games." : "No game has ended yet.");
    const rows = table(["Game", "Seats", "Ending", ">Plies"], games.map(gameRow));
    return [
      chooser(rows, indexes.indexOf(chosen), choose),
      (page > 1 || hasMore) && pager(`Page ${page}`, page > 1, hasMore, turnPage),
    ];
  });
  const viewer = h("div.live-part");
  const element = h("div.split.games", card("Games", filters, list), viewer);

  element.show = (count, players) => {
    names = players;
    filters.show(names, filter);
    const isStale = !loads || count !== played;
    played = count;
    if (isStale) load();
  };
  element.allowReplay = (players) => {
    replayable = players;
    offerReplay();
  };
  element.narrow = (player, opponent) => {
    narrow({ player, opponent, result: "" });
    element.scrollIntoView({ behavior: "smooth" });
  };
  return element;
}

function againButton(job, index) {
  const onclick = attempt(async () => {
    const replay = await post("/api/jobs", { kind: "replay", job, index });
    navigate(`#/jobs/${replay.id}`);
  });
  const title = "Have the same players play this game again, and compare";
  return h("button.small", { onclick, title }, "Play it again");
}

function gameRow({ index, players, winner, reason, moves, rounds }) {
  const seat = (name, i) => [i > 0 && " – ", h(i + 1 === winner ? "strong" : "span", name)];
  const seats = seatNames({ players }).map(seat);
  const plies = (rounds ?? [{ moves }]).reduce((sum, it) => sum + it.moves.length, 0);
  return [index, h("span.name", seats), winner ? reason : `draw: ${reason}`, plies];
}
