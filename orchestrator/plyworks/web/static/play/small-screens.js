// A phone has room for the board, the clocks and the next button, but not for the masthead too.

const SMALL = matchMedia("(max-width: 800px), (max-height: 500px)");

/** @param {Element} root Holds a game. */
export function bringIntoView(root) {
  if (!SMALL.matches) return;
  root.querySelector(".playing, .choosing")?.scrollIntoView({ block: "start" });
  root.querySelector(".verdict")?.scrollIntoView({ block: "nearest" });
}

/**
 * Now, and whenever the phone is turned.
 * @param {Element} root
 * @param {AbortSignal} signal
 */
export function keepInView(root, signal) {
  bringIntoView(root);
  screen.orientation.addEventListener("change", () => bringIntoView(root), { signal });
}
