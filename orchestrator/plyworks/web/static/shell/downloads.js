// Links to files. A browser that follows a link by itself never shows why the server refused it.

import { request, url } from "./api.js";
import { h } from "./dom.js";
import { attempt } from "./widgets.js";

const LARGEST_HELD_BYTES = 8 * 2 ** 20;
const HELD_MILLISECONDS = 60_000; // The browser reads a file some time after the click.

/**
 * @param {string} selector
 * @param {{path: string, query?: Record<string, string>, name: string}} file The server's own name comes first.
 * @param {string} label
 */
export function downloadLink(selector, { path, query, name }, label) {
  const href = url(path, query);
  const onclick = attempt(async (/** @type {MouseEvent} */ event) => {
    event.preventDefault();
    const response = await request("GET", path, /** @type {any} */ ({ query }));
    const download = response.headers.get("Content-Disposition")?.match(/filename="(.+)"/)?.[1] ?? name;
    const held = await readIfSmall(response);
    // The server has agreed, so the browser can fetch a large file again, straight to the disk.
    const source = held ? URL.createObjectURL(held) : href;
    h("a", { href: source, download }).click();
    if (held) setTimeout(() => URL.revokeObjectURL(source), HELD_MILLISECONDS);
  });
  return h(selector, { href, download: name, onclick }, label);
}

/**
 * @param {Response} response
 * @returns {Promise<Blob | null>} Null for a large file, of which no more is read.
 */
async function readIfSmall({ body }) {
  const reader = /** @type {ReadableStream} */ (body).getReader();
  const pieces = [];
  for (let size = 0; size <= LARGEST_HELD_BYTES; ) {
    const { value, done } = await reader.read().catch(() => {
      throw new Error("The download was cut short, so nothing was saved");
    });
    if (done) return new Blob(pieces, { type: "application/octet-stream" });
    pieces.push(value);
    size += value.length;
  }
  await reader.cancel();
  return null;
}
