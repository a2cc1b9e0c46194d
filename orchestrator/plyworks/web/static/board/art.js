// The towers, the pieces and the symbols that stand in for colours. Each is drawn in 100 by 100.

import { svg } from "../shell/dom.js";

export const COLOURS = ["brown", "green", "red", "yellow", "pink", "purple", "blue", "orange"];

const SYMBOLS = {
  brown: "M19 19h62v62H19z",
  green: "M50 10l42 73H8z",
  red: "M50 90C20 66 9 52 9 36c0-25 32-30 41-6 9-24 41-19 41 6 0 16-11 30-41 54z",
  yellow: "M50 5l13 30 33 3-25 22 8 32-29-17-29 17 8-32L4 38l33-3z",
  pink: "M35 35a20 20 0 1 1 30 0 20 20 0 1 1 0 30 20 20 0 1 1-30 0 20 20 0 1 1 0-30z",
  purple: "M50 4l35 46-35 46-35-46z",
  blue: "M50 5c13 22 31 38 31 57a31 31 0 0 1-62 0c0-19 18-35 31-57z",
  orange: "M50 11a39 39 0 1 0 0 78 39 39 0 0 0 0-78zm0 20a19 19 0 1 1 0 38 19 19 0 0 1 0-38z",
};

// A SpecDescent seat has a shape as well as a colour.
const PLAQUES = [
  "M50 7a43 43 0 1 0 0 86 43 43 0 0 0 0-86z",
  "M24 10h52q14 0 14 14v52q0 14-14 14H24q-14 0-14-14V24q0-14 14-14z",
  "M28 10h44l24 40-24 40H28L4 50z",
];

const FIGURES = {
  Silver: "M50 22l17 9 6 44H27l6-44zM50 40L38 54l5 4 7-8 7 8 5-4z",
  Knight:
    "M33 75h37c1-17 1-35-10-43-3-2-6-3-9-3l-3-7-4 8c-4 3-6 8-9 13l-8 10c0 4 4 7 8 5l5-4c4 0 8-2 " +
    "10-5 1 9-12 13-14 20h-3zM44 37a2.4 2.4 0 1 0 0 4.8 2.4 2.4 0 0 0 0-4.8z",
  Bishop:
    "M32 76h36v-5l-10-4 1-5c5-3 7-9 5-15-2-6-7-11-11-15a5.5 5.5 0 1 0-6 0c-4 4-9 9-11 15-2 6 " +
    "0 12 5 15l1 5-10 4zM55 40l-8 11 3 2 8-10z",
  Rook: "M31 75h38v-6l-6-4V45l6-5V26h-9v7h-6v-7h-8v7h-6v-7h-9v14l6 5v20l-6 4z",
  Mage:
    "M23 68c6-4 11-5 14-6l8-29c3-10 13-13 23-7-7 0-10 3-10 8l6 28c4 1 8 2 13 6-14 8-40 8-54 0z" +
    "M51 44l-2 6-6 2 6 2 2 6 2-6 6-2-6-2z",
  Queen:
    "M32 75h36v-6l-3-3 10-27-12 13 1-23-9 20-5-26-5 26-9-20 1 23-12-13 10 27-3 3z" +
    "M37 64v2.5h26V64z",
};

const FACING_DEGREES = [0, 180, 90];

const picture = (name, attributes, ...parts) =>
  svg(`svg.${name}`, { viewBox: "0 0 100 100", "aria-hidden": true, ...attributes }, parts);

const corner = (radius, index) => {
  const angle = ((index + 0.5) * Math.PI) / 4;
  return `${(50 + radius * Math.cos(angle)).toFixed(1)},${(50 + radius * Math.sin(angle)).toFixed(1)}`;
};
const octagon = (radius) =>
  Array.from({ length: 8 }, (_, index) => corner(radius, index)).join(" ");

export const symbol = (colour) =>
  picture("symbol", { dataset: { colour } }, svg("path", { d: SYMBOLS[colour] }));

export const seatMark = (seat) => picture("seat-mark", {}, svg("path", { d: PLAQUES[seat - 1] }));

/** From above: an eight-sided roof, lit from the top left, with a gold tooth for each sumo rank. */
export function tower({ seat, colour, rank = 0 }) {
  const facets = [-0.3, -0.26, -0.1, 0.12, 0.3, 0.22, 0.06, -0.16].map((light, index) =>
    svg("polygon", {
      class: light > 0 ? "lit" : "shaded",
      points: [corner(45, index), corner(45, index + 1), corner(33, index + 1), corner(33, index)],
      opacity: Math.abs(light),
    }),
  );
  const teeth = Array.from({ length: rank }, (_, index) =>
    svg("path.tooth", { d: `M${50 + 22 * (index - (rank - 1) / 2)} 72l10 23h-20z` }),
  );
  return picture(
    "piece.tower",
    { dataset: { seat, colour } },
    svg("polygon.body", { points: octagon(45) }),
    facets,
    svg("circle.crown", { cx: 50, cy: 50, r: 26 }),
    svg("path.emblem", { d: SYMBOLS[colour], transform: "translate(33 33) scale(.34)" }),
    teeth,
  );
}

/** A roster's own pieces have no figure, and show their letter. */
export function figure({ seat, letter, name, level }, isFlipped = false) {
  const turn = name === "Silver" ? FACING_DEGREES[seat - 1] + (isFlipped ? 180 : 0) : 0;
  return picture(
    "piece.figure",
    {},
    svg("path.plaque", { d: PLAQUES[seat - 1] }),
    svg("path.rim", { d: PLAQUES[seat - 1], transform: "translate(5 5) scale(.9)" }),
    Object.hasOwn(FIGURES, name)
      ? svg("path.silhouette", { d: FIGURES[name], transform: `rotate(${turn} 50 50)` })
      : svg("text.silhouette", { x: 50, y: 67 }, letter),
    level > 0 && [
      svg("circle.super", { cx: 81, cy: 19, r: 17 }),
      svg("text.super-level", { x: 81, y: 28 }, level),
    ],
  );
}
