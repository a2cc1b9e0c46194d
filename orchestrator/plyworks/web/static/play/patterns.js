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
  const dots = steps.flatMap(([right, forward, reach]) =>
    Array.from({ length: reach }, (_, leap) => [right * (leap + 1), forward * (leap + 1)])
      .filter((offset) => offset.every((it) => Math.abs(it) <= RADIUS))
      .map(([x, y]) => svg("circle", { cx: RADIUS + x + 0.5, cy: RADIUS - y + 0.5, r: 0.32 })),
  );
  const origin = svg("path.origin", { d: `M${RADIUS + 0.5} ${RADIUS + 0.1}l.4 .8h-.8z` });
  return svg(
    "svg.pattern",
    { viewBox: `0 0 ${size} ${size}`, "aria-hidden": true },
    squares,
    dots,
    origin,
  );
}
