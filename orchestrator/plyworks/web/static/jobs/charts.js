// Draws the chart blocks. A chart follows its container's width while its text keeps its size.

import { h, svg } from "../shell/dom.js";
import { number, percent, signed } from "./format.js";

/**
 * @typedef {{name: string, value: number, margin: number | null}} Bar
 * @typedef {{name: string, points: number[][]}} Series Each point is [x, y] or [x, y, margin].
 * @typedef {{title: string, x_label: string, series: Series[], levels: {name: string, y: number}[]}} LineChart
 */

const COLOURS = ["blue", "orange", "green", "purple", "red", "yellow", "pink", "brown"];

const colourOf = (/** @type {number} */ index) => `var(--${COLOURS[index % COLOURS.length]})`;
const dot = (/** @type {string} */ colour) => h("span.legend-dot", { style: { background: colour } });

/**
 * Round figures between two bounds, at most about `count` of them.
 * @param {number} low
 * @param {number} high
 * @param {number} count
 */
function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * Each value as a dot, with its margin as a bar.
 * @param {Bar[]} bars
 */
export function intervalChart(bars) {
  if (!bars.length) return null;
  const ends = (/** @type {Bar} */ { value, margin }) => [value - (margin ?? 0), value + (margin ?? 0)];
  const [low, high] = [Math.min(0, ...bars.flatMap(ends)), Math.max(0, ...bars.flatMap(ends))];
  const span = high - low || 1;
  const x = (/** @type {number} */ value) => `${6 + (88 * (value - low)) / span}%`;
  const marks = ticks(low, low + span, 5);
  const digits = span < 20 ? 2 : 0;
  const names = bars.map((it) => it.name).sort(); // So that a name keeps its colour as the order changes.
  const rows = bars.map((bar) => {
    const [left, right] = ends(bar).map(x);
    const margin = bar.margin == null ? "" : ` ± ${number(bar.margin, digits)}`;
    const label = `${bar.name}: ${signed(bar.value, digits)}${margin}`;
    return [
      h("span.plot-name", { title: bar.name }, bar.name),
      svg(
        "svg",
        { role: "img", "aria-label": label, style: { color: colourOf(names.indexOf(bar.name)) } },
        svg("title", label),
        marks.map((it) => svg("line", { class: it ? "rule" : "axis", x1: x(it), x2: x(it), y2: "100%" })),
        svg("line.error-bar", { x1: left, x2: right, y1: "50%", y2: "50%" }),
        [left, right].map((end) => svg("line.error-bar", { x1: end, x2: end, y1: "35%", y2: "65%" })),
        svg("circle", { cx: x(bar.value), cy: "50%", r: 6, fill: "currentColor" }),
      ),
    ];
  });
  const scale = marks.map((it) => svg("text", { x: x(it), y: 16, "text-anchor": "middle" }, signed(it, 6)));
  return h("div.plot.intervals", rows, h("span"), svg("svg.scale", { "aria-hidden": true }, scale));
}

/**
 * One bar, divided in proportion to the values.
 * @param {Bar[]} bars
 */
export function shareChart(bars) {
  const total = bars.reduce((sum, it) => sum + it.value, 0);
  if (!total) return null;
  const parts = bars.map((it, i) => h("span", { style: { flexGrow: it.value, background: colourOf(i) } }));
  const legend = bars.map(({ name, value }, i) =>
    h("li", dot(colourOf(i)), `${name}: ${number(value)} `, h("span.muted", `(${percent(value / total)})`)),
  );
  return h("div.shares", h("div.bar", parts), h("ul.legend", legend));
}

/** @param {LineChart} chart */
export function lineChart({ title, x_label: xLabel, series, levels }) {
  const points = series.flatMap((it) => it.points);
  if (!points.length) return null;
  const heights = [...points.flatMap(([, y, margin = 0]) => [y - margin, y + margin]), ...levels.map((it) => it.y)];
  const [least, most] = [Math.min(...heights), Math.max(...heights)];
  const room = 0.12 * (most - least || 1);
  const [low, high] = [least - room, most + room];
  const first = Math.min(0, ...points.map(([x]) => x));
  const last = first + 1.04 * (Math.max(...points.map(([x]) => x)) - first || 1);
  const x = (/** @type {number} */ value) => (100 * (value - first)) / (last - first);
  const y = (/** @type {number} */ value) => (100 * (high - value)) / (high - low);
  const across = (/** @type {number} */ value, /** @type {string} */ style) =>
    svg("line", { class: style, x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` });
  const isWhole = points.every(([x]) => Number.isInteger(x));

  const grid = [
    ticks(low, high, 5).map((it) => [
      across(it, "rule"),
      svg("text", { x: -6, y: `${y(it)}%`, dy: 4, "text-anchor": "end" }, number(it, 6)),
    ]),
    ticks(first, last, 5)
      .filter((it) => !isWhole || Number.isInteger(it))
      .map((it) => svg("text", { x: `${x(it)}%`, y: "100%", dy: 16, "text-anchor": "middle" }, number(it, 6))),
    levels.map((it) => [across(it.y, "axis"), svg("text", { x: 6, y: `${y(it.y)}%`, dy: -4 }, it.name)]),
  ];
  const drawn = series.map(({ name, points }, index) => {
    const path = points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
    const line = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("polyline", { points: path }));
    const errorBar = (/** @type {number[]} */ [a, b, margin]) =>
      svg(
        "g",
        svg("title", `${name}: ${number(b, 2)} ± ${number(margin, 2)}`),
        svg("line.error-bar", { x1: `${x(a)}%`, x2: `${x(a)}%`, y1: `${y(b - margin)}%`, y2: `${y(b + margin)}%` }),
        svg("circle", { cx: `${x(a)}%`, cy: `${y(b)}%`, r: 4.5, fill: "currentColor" }),
      );
    return svg("g", { style: { color: colourOf(index) } }, points[0]?.length > 2 ? points.map(errorBar) : line);
  });
  const legend = series.length > 1 && series.map((it, i) => h("li", dot(colourOf(i)), it.name));
  return h(
    "figure.line-chart",
    h("figcaption.plot-name", { title }, title),
    h("div.plot.trace", svg("svg", { role: "img", "aria-label": title }, grid, drawn)),
    h("ul.legend.small.muted", h("li", xLabel), legend),
  );
}
