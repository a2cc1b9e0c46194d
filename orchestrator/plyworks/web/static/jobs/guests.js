// The cluster page's guests: a row for each, however many workers it lends.

import { fill, h } from "../shell/dom.js";
import { table } from "../shell/widgets.js";
import { card, counted, number } from "./format.js";
import { slot } from "./live.js";

/**
 * @typedef {object} Guest
 * @property {string} name
 * @property {number} workers
 * @property {number} busy
 * @property {number} sandboxes How many of its workers run shipped code.
 * @property {string[]} jobs
 * @property {string | null} note The guest's own words.
 */

const MOST_ROWS = 20;
const MOST_JOBS = 3;

/** An element that shows itself while any guest is connected. */
export function guestsCard() {
  /** @type {Guest[]} */
  let guests = [];
  const summary = h("p.muted");
  const search = h("input", { type: "search", "aria-label": "Find a guest", placeholder: "Find a guest", oninput: draw });
  const rows = slot("div.stack.guests", guestTable);
  const element = card("Guests", h("div.spread", summary, search), rows);
  element.hidden = true;

  function draw() {
    const total = (/** @type {"busy" | "workers"} */ key) => guests.reduce((sum, it) => sum + it[key], 0);
    const wanted = search.value.trim().toLowerCase();
    const found = guests.filter((it) => it.name.toLowerCase().includes(wanted));
    fill(summary, `${counted(guests.length, "guest")} · ${number(total("busy"))} of ${counted(total("workers"), "worker")} busy`);
    rows.show(found.toSorted((a, b) => b.workers - a.workers).slice(0, MOST_ROWS), found.length);
    search.hidden = guests.length <= MOST_ROWS && !wanted;
    element.hidden = guests.length === 0;
  }

  /** @param {Guest[]} latest */
  function show(latest) {
    guests = latest;
    draw();
  }
  return { element, show };
}

/**
 * @param {Guest[]} shown
 * @param {number} count
 */
function guestTable(shown, count) {
  if (count === 0) return h("p.empty", "No connected guest has such a name.");
  const rest = `These are the ${MOST_ROWS} with the most workers, of ${number(count)}. Find the others by name.`;
  return [table(["Guest", ">Busy", "Jobs"], shown.map(guestRow)), count > shown.length && h("p.small.muted", rest)];
}

/** @param {Guest} guest */
function guestRow({ name, workers, busy, sandboxes, jobs, note }) {
  const links = jobs.slice(0, MOST_JOBS).map((id) => [h("a.mono.unbroken", { href: `#/jobs/${id}` }, id), " "]);
  return [
    [h("div.name", name), sandboxes > 0 && h("div.small.muted", "runs shipped code")],
    `${number(busy)} of ${number(workers)}`,
    [
      links,
      jobs.length > MOST_JOBS && h("span.small.muted", `and ${jobs.length - MOST_JOBS} more`),
      note && h("div.small.muted.name", h("bdi", note)),
    ],
  ];
}
