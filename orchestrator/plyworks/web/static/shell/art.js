// The pictures on the home page's tiles, each on a field of 8 by 3 squares.

import { svg } from "./dom.js";

const COLOURS = ["orange", "blue", "purple", "pink", "yellow", "red", "green", "brown"];
const [IVORY, EBONY] = ["#fffaf0", "#2a231b"];

const ROW_STARTS = [0, 5, 6, 3, 4, 1, 2, 7];

const range = (length) => Array.from({ length }, (_, i) => i);
const colour = (index) => `var(--${COLOURS[index % 8]})`;
const squares = (paint) =>
  range(24).map((i) => {
    const [x, y] = [i % 8, i >> 3];
    return svg("rect", { x, y, width: 1.02, height: 1.02, fill: paint(x, y) });
  });
const piece = (x, y, body, heart) => [
  svg("circle", { cx: x + 0.5, cy: y + 0.54, r: 0.39, fill: "#0004" }),
  svg("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.38, fill: body }),
  svg("circle", { cx: x + 0.5, cy: y + 0.5, r: 0.2, fill: heart }),
];
const backdrop = () => svg("rect", { width: 8, height: 3, fill: "var(--surface-2)" });

const PICTURES = {
  // Each row of the board steps through the colours by an odd number.
  colours: (seed) => [
    squares((x, y) => colour(ROW_STARTS[y + seed] + (2 * (y + seed) + 1) * x)),
    piece(1 + (seed % 2), 1 + (seed % 2), IVORY, colour(seed + 5)),
    piece(4, seed % 2, EBONY, colour(seed + 4)),
    piece(6 - (seed % 2), 2, IVORY, colour(seed + 1)),
  ],
  chequers: () => [
    squares((x, y) => ((x + y) % 2 ? "#b58d62" : "#ecdab8")),
    piece(1, 0, colour(5), IVORY),
    piece(3, 2, colour(1), IVORY),
    piece(4, 1, colour(1), EBONY),
    piece(6, 1, colour(6), IVORY),
  ],
  ratings: () => [
    backdrop(),
    [0.85, 1, 1.4, 1.55, 1.95, 2.15].map((y, i) => [
      svg("rect", { x: 1.21 + i * 1.1, y: y - 0.45, width: 0.08, height: 0.9, fill: colour(i) }),
      svg("circle", { cx: 1.25 + i * 1.1, cy: y, r: 0.18, fill: colour(i) }),
    ]),
  ],
  tree: () => [backdrop(), branches(4, 0.65, 1.8, 0)],
};

function branches(x, y, spread, index) {
  const children = spread < 0.4 ? [] : [x - spread, x + spread];
  return [
    children.map((to, i) => [
      svg("path", { d: `M${x} ${y}L${to} ${y + 0.57}`, stroke: "var(--muted)", "stroke-width": 0.04 }),
      branches(to, y + 0.57, spread / 2, 2 * index + i + 1),
    ]),
    svg("circle", { cx: x, cy: y, r: 0.17, fill: colour(index) }),
  ];
}

export function art(name, seed) {
  const frame = { viewBox: "0 0 8 3", "aria-hidden": true };
  return svg("svg", frame, (PICTURES[name] ?? PICTURES.tree)(seed % 6));
}
