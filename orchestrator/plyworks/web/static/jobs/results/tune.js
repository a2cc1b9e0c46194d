// A tune: the values to paste, each parameter's path, the closing match, and the games.

import { h, svg } from "../../shell/dom.js";
import { copyButton, table } from "../../shell/widgets.js";
import { card, figures, number, percent, signed } from "../format.js";
import { slot } from "../live.js";
import { ticks } from "./charts.js";
import { gameBrowser, outcomeCard, warnings } from "./games.js";

/** @typedef {{name: string, start: number, min: number, max: number, values: number[]}} Path */
/** @typedef {Record<string, any> & {paths: Path[], path_pairs: number[]}} Result */

const MOST_SHOWN = 50;

/** @param {any} context */
export default function (context) {
  const games = gameBrowser(context);
  const summary = slot("div.stack", (/** @type {Result} */ result) => [
    warnings(result),
    valuesCard(result),
    result.closing_match && closingCard(result.closing_match),
    card(
      "Paths",
      h("div.paths", shownPaths(result).map((it) => pathPlot(it, result))),
      h("p.small.muted", "By pairs played. The dashed line is the tuned value: the mean of the last 60%."),
    ),
    outcomeCard(result),
  ]);

  /** @param {Result} result */
  function show(result) {
    summary.show(result);
    games.show(result);
  }
  return Object.assign(h("div.stack", summary, games), { show });
}

/**
 * Of too many to draw, those that moved furthest within their ranges.
 * @param {Result} result
 */
function shownPaths({ paths, parameters }) {
  if (paths.length <= MOST_SHOWN) return paths;
  const moved = (/** @type {Path} */ it) => Math.abs(parameters[it.name] - it.start) / (it.max - it.min || 1);
  return [...paths].sort((a, b) => moved(b) - moved(a)).slice(0, MOST_SHOWN);
}

/** @param {Result} result */
function valuesCard(result) {
  const { paths, parameters, options, openbench } = result;
  const cut = `These ${MOST_SHOWN} of ${number(paths.length)} parameters moved furthest within their ranges.`;
  const rows = shownPaths(result).map(({ name, start, min, max }) => [
    h("span.name", name),
    `${min} to ${max}`,
    start,
    h("strong", parameters[name]),
  ]);
  return card(
    "Values",
    table(["Parameter", ">Range", ">Start", ">Tuned"], rows),
    paths.length > MOST_SHOWN ? h("p.small.muted", `${cut} The buttons copy them all.`) : h("pre.scroll", options),
    h("div.row", copyButton(options, "Copy as TOML"), copyButton(openbench.join("\n"), "Copy for OpenBench")),
  );
}

/** @param {Record<string, any>} match */
function closingCard(match) {
  return card(
    "Tuned against the start",
    figures(
      ["Elo", match.elo != null && `${signed(match.elo)} ± ${number(match.elo_95, 0)}`],
      ["Score", `${percent(match.score)} ± ${percent(match.score_95)}`],
      ["A level score", percent(match.par)],
      ["Pairs", number(match.pairs)],
    ),
    match.note && h("p.small.muted", match.note),
  );
}

/**
 * @param {Path} path
 * @param {Result} result
 */
function pathPlot({ name, start, min, max, values }, { path_pairs: pairs, budget, parameters }) {
  const x = (/** @type {number} */ count) => (100 * count) / budget;
  const y = (/** @type {number} */ value) => (max > min ? (100 * (max - value)) / (max - min) : 50);
  const level = (/** @type {number} */ value, /** @type {string} */ style) =>
    svg("line", { class: style, x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` });
  const levels = (max > min ? ticks(min, max, 4) : [min]).map((it) => [
    level(it, "rule"),
    svg("text", { x: -6, y: `${y(it)}%`, dy: 4, "text-anchor": "end" }, number(it, 6)),
  ]);
  const counts = ticks(0, budget, 3).map((it) =>
    svg("text", { x: `${x(it)}%`, y: "100%", dy: 16, "text-anchor": "middle" }, number(it)),
  );
  const points = values.map((value, index) => `${x(pairs[index])},${y(value)}`).join(" ");
  const picture = svg(
    "svg",
    { role: "img", "aria-label": `${name} went from ${start} to ${parameters[name]}` },
    levels,
    counts,
    level(parameters[name], "axis"),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("polyline", { points })),
  );
  return h("div", h("div.plot-name", { title: name }, name), h("div.plot.trace", picture));
}
