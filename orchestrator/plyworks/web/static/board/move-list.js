// A game's moves, and the buttons and keys that step through them.

import { fill, h } from "../shell/dom.js";

/** A line's moves as `showMoves` takes them. `markOf(index)` may add a mark and a title. */
export const moveItems = ({ san, moves, positions }, markOf) =>
  (san ?? moves).map((move, index) => ({ move, seat: positions[index].seat, ...markOf?.(index) }));

/** `items` are `{move, seat, mark?, title?}`. Without `goTo` the list is only to read. */
export function showMoves(list, items, ply, goTo) {
  const hadFocus = list.contains(document.activeElement);
  const entries = items.map(({ move, seat, mark, title }, index) =>
    h(
      goTo ? "button.move" : "span.move",
      {
        "aria-current": index + 1 === ply ? "step" : null,
        class: mark && "marked",
        title,
        dataset: { seat },
        onclick: goTo && (() => goTo(index + 1)),
      },
      h("span.number", index + 1),
      move,
      mark && h("b", mark),
    ),
  );
  fill(list, entries.length ? entries : h("span.muted.small", "No moves yet."));
  const current = entries[ply - 1];
  list.scrollTop = current ? current.offsetTop - list.clientHeight / 2 : 0;
  if (hadFocus) (current ?? entries[0])?.focus({ preventScroll: true });
}

/** `step(plies)` takes ±Infinity for the two ends. */
export function stepButtons(step) {
  const button = (label, text, plies) =>
    h("button", { "aria-label": label, title: label, onclick: () => step(plies) }, text);
  return h(
    "div.steps",
    { "data-repeats": true },
    button("First position", "«", -Infinity),
    button("Previous move", "‹", -1),
    button("Next move", "›", 1),
    button("Last position", "»", Infinity),
  );
}

export function stepByKey(event, step) {
  const plies = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!plies || event.altKey || event.metaKey || event.target.closest("input, select, textarea"))
    return;
  event.preventDefault();
  step(plies);
}
