// A list of like things in a form, such as players, to which rows can be added.

import { h } from "../../shell/dom.js";
import { capital } from "../format.js";
import { group } from "./fields.js";

/**
 * @param {object} list
 * @param {string} list.key
 * @param {string} list.title
 * @param {string} list.noun What one row is.
 * @param {() => any[]} list.makeParts A row's parts, of which the last is its folded section.
 * @param {(count: number) => object} [list.usual] What a row starts with, by how many were made.
 * @param {object[]} starters
 */
export function rowList({ key, title, noun, makeParts, usual = () => ({}) }, starters) {
  const holder = h("div.stack");
  /** @returns {any[]} */
  const rows = () => [...holder.children];
  let count = 0;

  function renumber() {
    for (const [index, row] of rows().entries()) {
      row.setAttribute("aria-label", `${capital(noun)} ${index + 1}`);
      row.lastChild.previousSibling.setAttribute("aria-label", `Remove ${noun} ${index + 1}`);
    }
  }

  function append(given = {}) {
    const row = group("div.entrant", makeParts(), null);
    function onclick() {
      row.remove();
      renumber();
    }
    row.dataset.item = "";
    row.setAttribute("role", "group");
    row.lastChild.before(h("button.quiet", { type: "button", onclick }, "✕"));
    holder.append(row);
    row.write({ ...usual(++count), ...given });
  }

  /** @param {Record<string, object[] | undefined>} specification */
  function write({ [key]: given }) {
    if (!given) return false;
    holder.replaceChildren();
    count = 0;
    given.forEach(append);
    renumber();
    return true;
  }

  async function read() {
    const given = await Promise.all(rows().map((it) => it.read()));
    // Only the last rows may be left out, since errors name a row by its number.
    const length = given.findLastIndex((it) => Object.values(it).some((value) => value != null)) + 1;
    return length > 0 ? { [key]: given.slice(0, length) } : {};
  }

  function add(given = {}) {
    append(given);
    renumber();
  }

  write({ [key]: starters });
  const more = h("button.small", { type: "button", onclick: () => add() }, `Add a ${noun}`);
  const list = h("fieldset", { name: key }, h("legend", title), h("div.stack", holder, h("div", more)));
  return Object.assign(list, { read, write, rows, add });
}
