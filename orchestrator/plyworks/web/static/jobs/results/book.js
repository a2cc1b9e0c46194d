// A book: its size, what it says of its roots, its main lines, and the way to its explorer.

import { analysisLink, positionBoard } from "../../board/viewer.js";
import { url } from "../../shell/api.js";
import { h } from "../../shell/dom.js";
import { table } from "../../shell/widgets.js";
import { card, figures, number, percent, valueBadge } from "../format.js";
import { slot } from "../live.js";
import { shareBar } from "./charts.js";

export default function ({ id }) {
  const explore = (where, position, moves) => analysisLink({ ...where, position, moves }, { book: id, ply: moves && 0 });
  const board = slot("div.live-part", (where, bestMove) =>
    where.position && h("div.card", positionBoard(where, { bestMove })),
  );
  const actions = slot("div.row", (where, root) => [
    h("a.button.primary", { href: explore(where, root) }, "Explore the book"),
    h("a.button", { href: url(`/api/jobs/${id}/downloads/book.sqlite`), download: true }, "Download it"),
  ]);
  const summary = slot("div.stack", summaryParts);
  const details = slot("div.stack", (where, lines, roots) => [
    lines.length > 0 && linesCard(lines, (...place) => explore(where, ...place)),
    roots.count > 1 && rootsCard(roots, (position) => explore(where, position)),
  ]);

  function show(result) {
    const where = { game: result.game, rules: result.rules, roster: result.roster_text };
    const root = result.main_lines[0]?.position ?? result.roots.first[0]?.position;
    board.show({ ...where, position: root }, result.main_lines[0]?.moves[0]);
    actions.show(where, root);
    summary.show(result);
    details.show(where, result.main_lines, result.outdated ? { count: 0 } : result.roots);
  }

  const side = h("div.stack", h("section.card.stack", summary, actions), details);
  return Object.assign(h("div.split.even", h("div.sticky", board), side), { show });
}

function summaryParts({ type, positions, proved_positions: proved, complete, roots, outdated }) {
  if (outdated) return [h("h2", "An outdated book"), h("p", `${outdated}.`)];
  const strategy = complete ? "A complete winning strategy" : "Part of a winning strategy";
  return [
    h("h2", type === "proof" ? strategy : "An opening book"),
    figures(
      ["Positions", number(positions)],
      ["Proved", number(proved)],
      ["Roots", roots.count > 1 && number(roots.count)],
      ["The root's value", roots.count === 1 && roots.first[0] && valueBadge(roots.first[0])],
    ),
  ];
}

function linesCard(lines, explore) {
  const rows = lines.map((it) => [
    valueBadge(it),
    h("a.mono", { href: explore(it.position, it.moves) }, it.moves.join(" ") || it.position),
  ]);
  return card("Main lines", h("div.long", table(["Value", "Moves"], rows)));
}

function rootsCard({ wins, draws, undecided, first_mover: mover, first }, explore) {
  const won = Object.entries(wins).map(([seat, count]) => [`Seat ${seat} wins`, count]);
  const rows = first.map((it) => [
    valueBadge(it),
    h("a.mono", { href: explore(it.position) }, it.position),
  ]);
  const interval = mover?.interval?.map(percent).join(" to ");
  return card(
    "Roots",
    shareBar([...won, ["Drawn", draws], ["Undecided", undecided]]),
    interval && h("p", `The first mover wins ${percent(mover.share)} (95% interval: ${interval}).`),
    h("div.long", table(["Value", "Position"], rows)),
  );
}
