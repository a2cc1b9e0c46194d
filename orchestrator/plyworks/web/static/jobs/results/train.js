// A training: Elo by round, and its weights.

import { url } from "../../shell/api.js";
import { h, svg } from "../../shell/dom.js";
import { table } from "../../shell/widgets.js";
import { card, figures, number, signed } from "../format.js";
import { slot } from "../live.js";
import { ticks } from "./charts.js";

/**
 * @typedef {{games: number, elo: number, elo_95: number, kept: boolean, total_elo: number}} Round
 * @typedef {{games: number, positions: number, closing_match: Round | null, rounds: Round[]}} Result
 */

const CAUTION =
  "Each round's match is against the best weights so far, in very short searches. Rounds are kept " +
  "for having won, so a closing match against the first weights measures the gain.";

/** @param {{id: string}} context */
export default function ({ id }) {
  const href = url(`/api/jobs/${id}/downloads/best.weights`);
  const download = h("div.row", h("a.button.primary", { href, download: true }, "Download the weights"));
  const summary = slot("div.stack", (/** @type {Result} */ result) =>
    figures(
      ["Elo gained", result.closing_match ? eloText(result.closing_match) : "Not measured yet"],
      ["Games", number(result.games)],
      ["Positions", number(result.positions)],
    ),
  );
  const rounds = slot("div.stack", (/** @type {Round[]} */ all) =>
    card(
      "Elo by round",
      all.length > 0
        ? [roundsPlot(all), h("p.small.muted", CAUTION), roundsTable(all)]
        : h("p.empty", "It appears when the first round has ended."),
    ),
  );

  /** @param {Result} result */
  function show(result) {
    summary.show(result);
    rounds.show(result.rounds);
  }
  return Object.assign(h("div.stack", h("section.card.stack", summary, download), rounds), { show });
}

/** @param {Round} round */
const eloText = (round) => `${signed(round.elo)} ± ${number(round.elo_95, 0)}`;

/** @param {Round[]} rounds */
function roundsTable(rounds) {
  const rows = rounds.map((it, i) => [
    i + 1,
    number(it.games),
    eloText(it),
    it.kept ? h("span.badge.good", "kept") : h("span.badge", "not kept"),
    signed(it.total_elo),
  ]);
  return table([">Round", ">Games", ">Elo over the best", "Weights", ">Sum"], rows);
}

/**
 * The line follows the best weights. Each challenger is a dot, with its 95% interval as a bar.
 * @param {Round[]} rounds
 */
function roundsPlot(rounds) {
  const sums = [0, ...rounds.map((it) => it.total_elo)];
  const ends = rounds.flatMap((it, i) => [-1, 1].map((side) => sums[i] + it.elo + side * it.elo_95));
  const [low, high] = [Math.min(0, ...ends) - 5, Math.max(0, ...ends) + 5];
  const x = (/** @type {number} */ round) => (100 * round) / (rounds.length + 0.3);
  const y = (/** @type {number} */ elo) => (100 * (high - elo)) / (high - low);
  const levels = ticks(low, high, 5).map((elo) => [
    svg("line", { class: elo ? "rule" : "axis", x2: "100%", y1: `${y(elo)}%`, y2: `${y(elo)}%` }),
    svg("text", { x: -6, y: `${y(elo)}%`, dy: 4, "text-anchor": "end" }, signed(elo)),
  ]);
  const marks = ticks(0, rounds.length, Math.min(rounds.length, 10)).map((round) =>
    svg("text", { x: `${x(round)}%`, y: "100%", dy: 16, "text-anchor": "middle" }, number(round)),
  );
  const challengers = rounds.map((it, i) => {
    const [across, elo] = [`${x(i + 1)}%`, sums[i] + it.elo];
    const bar = { x1: across, x2: across, y1: `${y(elo - it.elo_95)}%`, y2: `${y(elo + it.elo_95)}%` };
    return svg(
      "g",
      { style: { color: it.kept ? "var(--accent)" : "var(--muted)" } },
      svg("title", `Round ${i + 1}: ${eloText(it)} Elo, ${it.kept ? "kept" : "not kept"}`),
      svg("line.error-bar", bar),
      svg("circle", { cx: across, cy: `${y(elo)}%`, r: 4.5, fill: "currentColor" }),
    );
  });
  const points = sums.map((elo, round) => `${x(round)},${y(elo)}`).join(" ");
  const label = `${signed(sums[rounds.length])} Elo after round ${rounds.length}`;
  const line = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("polyline", { points }));
  return h("div.plot.trace", svg("svg", { role: "img", "aria-label": label }, levels, marks, line, challengers));
}
