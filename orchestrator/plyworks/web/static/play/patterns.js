// A small picture of where a piece can go from the middle of an empty board.

import { svg } from "../shell/dom.js";

const RADIUS = 3;

/** Each step is [right, forward, reach]. */
export function patternPicture(steps) {
  const size = 2 * RADIUS + 1;
  const squares = Array.from({ length: size * size }, (_, index) => {
    const [x, y] = [index % size, Math.floor(index / size)];
    return (x + y) % 2 === 0 && svg("rect.shade", { x, y, width: 1, height: 1 });
  });
  const at = (x, y) => [RADIUS + x + 0.5, RADIUS - y + 0.5];
  const dots = steps.flatMap(([right, forward, reach]) => {
    const fitting = Math.floor(RADIUS / Math.max(Math.abs(right), Math.abs(forward)));
    const shown = Math.min(reach, fitting);
    const [x, y] = at(right * shown, forward * shown);
    const turn = `translate(${x} ${y}) rotate(${(Math.atan2(right, forward) * 180) / Math.PI})`;
    const marks = Array.from({ length: shown }, (_, leap) => {
      const [cx, cy] = at(right * (leap + 1), forward * (leap + 1));
      return leap + 1 === shown && reach > shown
        ? svg("path.onward", { d: "M0 -.5l.45 .8h-.9z", transform: turn })
        : svg("circle", { cx, cy, r: reach > 1 ? 0.24 : 0.34 });
    });
    const isLeap = Math.max(Math.abs(right), Math.abs(forward)) > 1;
    const line = reach > 1 && svg(isLeap ? "path.ride" : "path.slide", { d: `M${at(0, 0)}L${x} ${y}` });
    return [line, marks];
  });
  const origin = svg("path.origin", { d: `M${RADIUS + 0.5} ${RADIUS + 0.1}l.4 .8h-.8z` });
  return svg(
    "svg.pattern",
    { viewBox: `0 0 ${size} ${size}`, "aria-hidden": true },
    squares,
    dots,
    origin,
  );
}
