// Keeps a page current without disturbing what its reader is doing.

import { pause } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { notice } from "../shell/widgets.js";

/** A place on the page that is drawn again only when its data have changed. */
export function slot(selector, draw) {
  const element = h(selector);
  let drawn;
  element.show = (...data) => {
    const key = JSON.stringify(data);
    if (key === drawn) return;
    drawn = key;
    const scrollers = () => [...element.querySelectorAll(".scroll")];
    const offsets = scrollers().map((it) => [it.scrollLeft, it.scrollTop]);
    const controls = () => [...element.querySelectorAll("a, button, select")];
    const focused = controls().indexOf(document.activeElement);
    fill(element, draw(...data));
    controls()[focused]?.focus({ preventScroll: true });
    scrollers().forEach((it, i) => offsets[i] && it.scrollTo(...offsets[i]));
  };
  return element;
}

export const problemSlot = () => slot("div.live-part", (text) => text && notice(text, "bad"));

/** Calls `refresh` until it returns false. A slow one is called less often. */
export async function poll(refresh, signal, problem) {
  while (!signal.aborted) {
    const started = performance.now();
    try {
      const goesOn = await refresh();
      problem.show(null);
      if (goesOn === false) return;
    } catch (error) {
      if (signal.aborted) return;
      if (error.status === undefined) throw error;
      problem.show(error.mayPass ? `${error.message}. Trying again…` : error.message);
      if (!error.mayPass) return;
    }
    await pause(Math.max(1000, 3 * (performance.now() - started)), signal);
    while (document.hidden && !signal.aborted) await pause(500, signal);
  }
}
