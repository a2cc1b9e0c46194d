// Plots that follow their container's width while their text keeps its size.

import { h, svg } from "../../shell/dom.js";
import { number, percent, signed } from "../format.js";

const COLOURS = ["blue", "orange", "green", "purple", "red", "yellow", "pink", "brown"];

export const colourOf = (index) => `var(--${COLOURS[index % COLOURS.length]})`;

/** Round figures between two bounds, at most about `count` of them. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/** Each rating as a dot, with its 95% interval as a bar. */
export function ratingPlot(standings, colours) {
  const rated = standings.filter((it) => it.elo != null);
  if (!rated.length) return h("p.empty", "Ratings appear with the first games.");
  const low = Math.min(-10, ...rated.map((it) => it.elo - it.elo_95));
  const high = Math.max(10, ...rated.map((it) => it.elo + it.elo_95));
  const x = (elo) => `${6 + (88 * (elo - low)) / (high - low)}%`;
  const marks = ticks(low, high, 5);
  const row = ({ name, elo, elo_95: margin }) => {
    const ends = [x(elo - margin), x(elo + margin)];
    const label = `${name}: ${signed(elo)} ± ${number(margin ?? 0, 0)} Elo`;
    return [
      h("span.plot-name", { title: name }, name),
      svg(
        "svg",
        { role: "img", "aria-label": label, style: { color: colours.get(name) } },
        svg("title", label),
        marks.map((it) => svg("line", { class: it ? "rule" : "axis", x1: x(it), x2: x(it), y2: "100%" })),
        svg("line.error-bar", { x1: ends[0], x2: ends[1], y1: "50%", y2: "50%" }),
        ends.map((end) => svg("line.error-bar", { x1: end, x2: end, y1: "35%", y2: "65%" })),
        svg("circle", { cx: x(elo), cy: "50%", r: 6, fill: "currentColor" }),
      ),
    ];
  };
  const scale = marks.map((it) => svg("text", { x: x(it), y: 16, "text-anchor": "middle" }, signed(it)));
  return h("div.plot.ratings", rated.map(row), h("span"), svg("svg.scale", { "aria-hidden": true }, scale));
}

/** The log-likelihood ratio by pairs played, between the two bounds that end the test. */
export function sprtPlot({ trace, lower, upper, pairs, llr }) {
  const points = [[0, 0], ...trace, [pairs, llr]];
  const values = points.map(([, value]) => value);
  const low = Math.min(lower, ...values) - 0.18 * (upper - lower);
  const high = Math.max(upper, ...values) + 0.18 * (upper - lower);
  const last = Math.max(pairs * 1.06, 5);
  const x = (count) => (100 * count) / last;
  const y = (value) => (100 * (high - value)) / (high - low);
  const level = (value, name) => [
    svg("line", { class: name, x2: "100%", y1: `${y(value)}%`, y2: `${y(value)}%` }),
    svg("text", { x: -6, y: `${y(value)}%`, dy: 4, "text-anchor": "end" }, signed(value, 2)),
  ];
  const marks = ticks(0, last, 5).map((count) => [
    svg("line.rule", { x1: `${x(count)}%`, x2: `${x(count)}%`, y2: "100%" }),
    svg("text", { x: `${x(count)}%`, y: "100%", dy: 16, "text-anchor": "middle" }, number(count)),
  ]);
  const path = points.map(([count, value]) => `${x(count)},${y(value)}`).join(" ");
  const picture = svg(
    "svg",
    { role: "img", "aria-label": `The LLR is ${number(llr, 2)} after ${pairs} pairs` },
    svg("rect.accepts", { width: "100%", height: `${y(upper)}%` }),
    svg("rect.rejects", { width: "100%", y: `${y(lower)}%`, height: `${100 - y(lower)}%` }),
    marks,
    level(upper, "rule"),
    level(0, "axis"),
    level(lower, "rule"),
    svg("text", { x: 8, y: 17 }, "H1 accepted"),
    svg("text", { x: 8, y: "100%", dy: -8 }, "H0 accepted"),
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, svg("polyline", { points: path })),
    svg("circle", { cx: `${x(pairs)}%`, cy: `${y(llr)}%`, r: 4.5, fill: "var(--accent)" }),
  );
  return h("div.plot.trace", picture);
}

/** One bar, divided between pairs of a label and a count. */
export function shareBar(shares) {
  const total = shares.reduce((sum, [, count]) => sum + count, 0);
  if (!total) return null;
  const shown = shares.map(([label, count], i) => ({ label, count, colour: colourOf(i) }))
    .filter((it) => it.count);
  return h(
    "div.shares",
    h("div.bar", shown.map((it) => h("span", { style: { flexGrow: it.count, background: it.colour } }))),
    h(
      "ul",
      shown.map(({ label, count, colour }) =>
        h("li", dot(colour), `${label}: ${number(count)} `, h("span.muted", `(${percent(count / total)})`)),
      ),
    ),
  );
}

export const dot = (colour) => h("span.legend-dot", { style: { background: colour } });
