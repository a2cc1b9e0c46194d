// Texts that an input offers as one types.

import { h } from "./dom.js";

let lists = 0;

/**
 * A list of texts that the input offers. It must be put on the page.
 * @param {HTMLElement} input
 * @param {string[]} texts
 */
export function suggestions(input, texts) {
  const id = `suggestions-${++lists}`;
  input.setAttribute("list", id);
  return h("datalist", { id }, texts.map((value) => h("option", { value })));
}
