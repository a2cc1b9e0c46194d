// An analysis: one position on a board, chosen from a list or a game when there are several.

import { undecidedText } from "../../board/undecided.js";
import { analysisLink, positionBoard } from "../../board/viewer.js";
import { h } from "../../shell/dom.js";
import { replaceQuery } from "../../shell/router.js";
import { notice, table } from "../../shell/widgets.js";
import { card, counted, figures, number, valueBadge } from "../format.js";
import { slot } from "../live.js";
import { chooser, pager } from "./lists.js";

const PAGE = 50;
const LISTED_WINS = 1000;
const FETCHED = 10 * PAGE; // A whole batch can be more than a browser can hold.

export default function ({ query, refresh, shown }) {
  let result, job;
  let chosen = Math.max(parseInt(query.get("at")) || 0, 0);
  let start = chosen - (chosen % PAGE);

  const board = slot("div.card", (where, values, bestMove) =>
    positionBoard(where, { values, bestMove }),
  );
  const verdict = slot("div.stack", verdictCards);
  const thrown = slot("div.live-part", thrownWins);
  const undecided = slot("div.live-part", undecidedMoves);
  const list = slot("div.live-part", (entries, start, chosen, total) => {
    if (total === 1 && !entries[0].played) return null;
    const { headers, cells } = entries[0].played ? (entries[0].line ? REVIEWS : REVIEW) : POSITIONS;
    const rows = chooser(table(headers, entries.map(cells)), chosen - start, (i) => choose(start + i));
    const turn = (step) => turnTo(start + step * PAGE);
    const range = `${number(start + 1)}–${number(start + entries.length)} of ${number(total)}`;
    const pages = total > PAGE && pager(range, start > 0, start + PAGE < total, turn);
    return card(entries[0].played ? "The moves played" : "Positions", rows, pages);
  });

  const wanted = () => ({ skip: start - (start % FETCHED), limit: FETCHED });
  const hasPage = (it) => it.skipped_positions === wanted().skip;

  function turnTo(first) {
    start = first;
    if (hasPage(result)) show(result, job);
    else refresh();
  }

  function choose(index) {
    chosen = index;
    replaceQuery(Object.assign(shown, { at: index }));
    turnTo(index - (index % PAGE));
    board.scrollIntoView({ block: "nearest" });
  }

  function show(latest, latestJob) {
    if (!hasPage(latest)) return; // The reader has turned on meanwhile.
    [result, job] = [latest, latestJob];
    const { positions, skipped_positions: skipped, total_positions: total } = result;
    if (chosen >= total) return turnTo((chosen = 0));
    const entry = positions[chosen - skipped];
    const where = { game: result.game, rules: result.rules, roster: result.roster_text };
    if (entry) {
      board.show({ ...where, position: entry.position }, entry.moves, entry.best_move);
      verdict.show(entry, where);
    }
    thrown.show(result.thrown_wins, job.state !== "done", result.undecided?.length > 0);
    undecided.show(result.undecided, job.state !== "done");
    list.show(positions.slice(start - skipped).slice(0, PAGE), start, chosen, total);
  }

  const sides = h("div.split.even", h("div.sticky", board), h("div.stack", verdict, list));
  return Object.assign(h("div.stack", thrown, undecided, sides), { show, wanted });
}

const moveText = ({ move, words, push }) => `${words ?? move}${push ? " (push)" : ""}`;
const lineOf = (valued) => valued.pv_words ?? valued.pv;
const lineText = (valued, from, to) =>
  h("span.mono", lineOf(valued).slice(from, to).join(valued.pv_words ? ", " : " "));

const POSITIONS = {
  headers: ["Line", "Value", "Best line"],
  cells: (it) => [it.line ?? 1, valueBadge(it), lineText(it, 0, 3)],
};

const REVIEW = {
  headers: ["Move", "Its value", "Best", "Its value"],
  cells: ({ played, ...it }) => [
    `${played.number}. ${moveText(played)}${played.threw_win ? " ??" : played.lost_points > 0 ? " ?" : played.undecided ? " (undecided)" : ""}`,
    valueBadge(played),
    lineOf(it)[0],
    valueBadge(it),
  ],
};

const REVIEWS = {
  headers: ["Game on line", ...REVIEW.headers],
  cells: (it) => [it.line, ...REVIEW.cells(it)],
};

function thrownWins(thrown, isPending, hasUndecided) {
  if (!thrown) return null;
  if (!thrown.length) return !isPending && !hasUndecided && notice("No win was thrown away.", "good");
  const sentence = (it) =>
    h(
      "li",
      it.line ? `The game on line ${it.line}: seat` : "Seat",
      ` ${it.seat} threw the win away with move ${it.number}, ${it.move}: ${it.best_move} wins.`,
    );
  const games = thrown[0].line ? `, in ${counted(new Set(thrown.map((it) => it.line)).size, "game")}` : "";
  const extent = thrown.length > LISTED_WINS ? ` The first ${number(LISTED_WINS)} are listed.` : "";
  const total = `${counted(thrown.length, "win")} thrown away${isPending ? " so far" : ""}${games}.${extent}`;
  const listed = h("ul.scroll.thrown", { tabindex: 0 }, thrown.slice(0, LISTED_WINS).map(sentence));
  return notice([h("b", total), listed], "warn");
}

function undecidedMoves(games, isPending) {
  if (!games?.length || isPending) return null;
  const sentence = ({ line, round, numbers }) =>
    h("li", line ? `The game on line ${line}. ` : "", round ? `Round ${round}. ` : "", undecidedText(numbers));
  const moves = counted(games.reduce((sum, it) => sum + it.numbers.length, 0), "move");
  const extent = games.length > LISTED_WINS ? ` The first ${number(LISTED_WINS)} games are listed.` : "";
  const listed = h("ul.scroll.undecided", { tabindex: 0 }, games.slice(0, LISTED_WINS).map(sentence));
  return notice([h("b", `${moves} left undecided. A higher limit may decide more.${extent}`), listed]);
}

function headline({ outcome, proved, seat, score, pending }) {
  if (outcome) {
    const ending = outcome.winner ? `Seat ${outcome.winner} has won` : "A draw";
    return `${ending} (${outcome.reason})`;
  }
  if (proved === "draw") return "A draw with best play";
  if (proved) return `Seat ${seat} ${proved === "win" ? "wins" : "loses"} with best play`;
  return score == null && pending ? "Not valued yet" : `Seat ${seat} to move`;
}

function verdictCards(entry, where) {
  const line = { ...where, position: entry.position, moves: entry.pv };
  const facts = figures(
    [`Value for seat ${entry.seat}`, valueBadge(entry)],
    ["Best move", lineOf(entry)[0]],
    ["Winning tower", entry.tower],
    [`Match to ${entry.match?.target}`, entry.match?.points.join(" – ")],
    ["Depth", !entry.proved && entry.depth > 0 && entry.depth],
    ["Nodes a second", entry.nodes_per_second > 0 && number(entry.nodes_per_second)],
    ["Workers", entry.workers > 0 && entry.workers],
  );
  const bestLine = entry.pv.length > 0 && [
    h("ol.move-chips", { "aria-label": "Best line" }, lineOf(entry).map((move) => h("li", move))),
    h("a", { href: analysisLink(line, { ply: 0 }) }, "Play through the best line"),
  ];
  const moveRow = (it) => [moveText(it), valueBadge(it), lineText(it, 1, 4)];
  const moves = entry.moves?.length > 0 && table(["Move", "Value", "Then"], entry.moves.map(moveRow));
  const lineRow = (it) => [moveText(it), valueBadge(it), lineText(it, 1)];
  const lines = !moves && entry.lines?.length > 1 && entry.lines.map(lineRow);
  return [
    card(headline(entry), facts, bestLine, h("code.muted", entry.position)),
    lines && card("The best moves", table(["Move", "Value", "Then"], lines)),
    entry.fills && card("The next round", table(["Refill", "Value", "Then"], entry.fills.map(moveRow))),
    moves && card("Every move", h("div.long", moves)),
  ];
}
