// A double click, or Enter pressed twice, acts once. A control with `data-repeats` is exempt.

import { isUsable, wasGivenFocus } from "./focus.js";

const SECOND_KEY_MILLISECONDS = 500;
const SAME_SPOT_PIXELS = 8;

/** @param {Event} event */
const targetOf = (event) => /** @type {Element} */ (event.target);

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function ignoreSecondClicks() {
  /** @type {{control: Element | null, x: number, y: number}} */
  let last = { control: null, x: 0, y: 0 };

  /** @param {MouseEvent} event */
  function onClick(event) {
    const control = targetOf(event).closest("button, a, summary");
    // The first click may have put another control under the pointer.
    const isSameSpot = Math.hypot(event.x - last.x, event.y - last.y) <= SAME_SPOT_PIXELS;
    const isSecond = event.detail > 1 && (isSameSpot || control === last.control);
    const mayRepeat = control === last.control && control?.closest("[data-repeats]");
    last = { control, x: event.x, y: event.y };
    if (control && isSecond && !mayRepeat) swallow(event);
  }
  addEventListener("click", onClick, true);
}

function ignoreSecondKeys() {
  /** @type {{control: Element, time: number} | null} */
  let last = null;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const [control, before] = [targetOf(event), last];
    const acts = control.matches(event.key === " " ? "button" : "button, a, input");
    last = acts && ["Enter", " "].includes(event.key) ? { control, time: event.timeStamp } : null;
    if (!last || !before) return;
    const isSame = control === before.control;
    if (isSame && control.closest("[data-repeats]")) return;
    const isSoon = event.repeat || last.time - before.time < SECOND_KEY_MILLISECONDS;
    if (isSoon && (isSame || wasGivenFocus(control) || !isUsable(before.control))) swallow(event);
  }
  addEventListener("keydown", onKey, true);
  for (const name of ["input", "pointerdown"]) addEventListener(name, () => (last = null), true);
}

export function ignoreRepeats() {
  ignoreSecondClicks();
  ignoreSecondKeys();
}

/**
 * Runs an event's action, unless its control is still waiting for the last one's answer.
 * @param {unknown} event
 * @param {() => unknown} action
 */
export async function oneAtATime(event, action) {
  const control = event instanceof Event && event.currentTarget;
  if (!(control instanceof Element)) return action();
  if (control.hasAttribute("aria-busy")) return event instanceof Event && event.preventDefault();
  control.setAttribute("aria-busy", "true");
  try {
    return await action();
  } finally {
    control.removeAttribute("aria-busy");
  }
}
