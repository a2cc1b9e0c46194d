// When the focused control is removed, hidden or disabled, the focus goes on to the page's first
// usable `data-focus-home`, or else to what stood around that control.

/** @type {Element | null} */
let given = null;

/** @param {Element} element */
export const isUsable = (element) => element.checkVisibility() && !element.matches(":disabled");

/** @param {Element} element */
export const wasGivenFocus = (element) => element === given;

/** @param {Element | null | undefined} element */
export function giveFocus(element) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  given = element;
  element.focus({ preventScroll: true });
}

/** @param {HTMLElement} page */
export function keepFocusIn(page) {
  /** @type {Element[]} The focused element, and those around it. */
  let trail = [];

  function rescue() {
    const [lost] = trail;
    if (!lost || ![lost, document.body].some((it) => it === document.activeElement)) return;
    // The page itself holds the focus only until it has something better.
    if (isUsable(lost) && lost !== page) return;
    const homes = [...page.querySelectorAll("[data-focus-home]")];
    const stops = homes.map((it) => it.querySelector("[tabindex='0']") ?? it);
    const found = stops.find(isUsable) ?? trail.find(isUsable);
    if (found !== lost) giveFocus(found);
  }

  page.addEventListener("focusin", (event) => {
    const path = event.composedPath().filter((it) => it instanceof Element);
    trail = path.slice(0, path.indexOf(page) + 1);
  });
  const changes = { subtree: true, childList: true, attributeFilter: ["hidden", "disabled"] };
  new MutationObserver(rescue).observe(page, changes);
}
