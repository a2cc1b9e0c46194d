// Long tables, of which one row is chosen and one page is shown.

import { h } from "../../shell/dom.js";

/** Makes a table's rows choosable, by mouse and by keyboard. */
export function chooser(table, chosen, onChoose) {
  table.querySelectorAll("tbody tr").forEach((row, index) => {
    const first = row.firstChild;
    first.append(h("button.as-link", [...first.childNodes]));
    row.setAttribute("aria-current", index === chosen);
    row.addEventListener("click", () => onChoose(index));
  });
  return h("div.long.chooser", table);
}

export function pager(text, hasPrevious, hasNext, turn) {
  const button = (label, step, isPossible) =>
    h("button.small", { disabled: !isPossible, onclick: () => turn(step) }, label);
  return h(
    "div.spread",
    button("Previous page", -1, hasPrevious),
    h("span.small.muted", text),
    button("Next page", 1, hasNext),
  );
}
