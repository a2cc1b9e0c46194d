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
  function button(label, step, isPossible) {
    function onclick({ target }) {
      target.closest(".card").querySelector(".scroll").scrollTop = 0;
      turn(step);
    }
    const attributes = { disabled: !isPossible, onclick, "aria-label": `${label} page` };
    return h("button.small", attributes, label);
  }
  return h(
    "div.spread.pager",
    { "data-repeats": true },
    button("Previous", -1, hasPrevious),
    h("span.small.muted", text),
    button("Next", 1, hasNext),
  );
}
