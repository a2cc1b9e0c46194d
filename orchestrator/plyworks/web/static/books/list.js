// The standing books, kept current.

import { capital } from "../jobs/format.js";
import { group, numberField } from "../jobs/forms/fields.js";
import { poll, problemSlot, slot } from "../jobs/live.js";
import { del, get, post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { downloadLink } from "../shell/downloads.js";
import { gameNamed } from "../shell/games.js";
import { link, setTitle } from "../shell/router.js";
import { mayChange, mayWrite } from "../shell/user.js";
import { attempt } from "../shell/widgets.js";

/**
 * @typedef {object} KeptBook
 * @property {string} name
 * @property {string} job
 * @property {string | null} owner
 * @property {string} game
 * @property {string} state
 * @property {string | null} note
 * @property {number} positions
 * @property {number} max_positions
 * @property {number} queued
 * @property {number} bytes
 * @property {number} max_bytes
 */

const MB = 2 ** 20;

/** @type {Record<string, string>} */
const TONES = { growing: "accent", complete: "good", failed: "bad" };

/**
 * The server's notes speak of commands, where the page has controls of its own.
 * @type {Record<string, string>}
 */
const NOTES = {
  full: "It has reached a bound. Raise that, and it grows on and takes positions again.",
  paused: "Its job is paused, so it does not grow.",
  cancelled: "Its job was cancelled, so it does not grow.",
};

/** @param {number} number */
const figure = (number) => number.toLocaleString("en", { maximumFractionDigits: 1 });

/**
 * @param {HTMLElement} root
 * @param {{signal: AbortSignal}} visit
 */
export default function (root, { signal }) {
  /** @type {Map<string, ReturnType<typeof bookCard>>} */
  const cards = new Map();
  const shelf = h("div.shelf");
  const problem = problemSlot();
  const empty = h("p.card.empty", "There are no standing books yet.");

  async function refresh() {
    /** @type {{books: KeptBook[]}} */
    const { books } = await get("/api/books", { signal });
    const listed = books.map((book) => {
      const card = cards.get(book.job) ?? bookCard(book, refresh);
      cards.set(book.job, card);
      card.show(book).catch(() => {}); // It asks again at the next refresh.
      return card.element;
    });
    const shown = listed.length > 0 ? listed : [empty];
    const isSame = shown.length === shelf.children.length && shown.every((it, i) => shelf.children[i] === it);
    if (!isSame) fill(shelf, shown);
  }

  setTitle("Books");
  const about = h("p.muted", "They live in the cluster, and grow while its workers are idle.");
  const keep = mayWrite() && h("a.button.primary", { href: "#/books/new" }, "Keep a book");
  fill(root, h("div.page-head", h("div", h("h1", "Standing books"), about), keep), problem, shelf);
  poll(refresh, signal, problem);
}

/**
 * @param {KeptBook} first
 * @param {() => Promise<void>} refresh
 */
function bookCard({ name, job, owner }, refresh) {
  const isOwn = mayChange(owner);
  const path = `/api/books/${job}`;
  const facts = slot("div.stack", bookFacts);
  const drop = attempt(async () => {
    if (!confirm(`Drop the book ${name} for good?`)) return;
    await del(path, {});
    await refresh();
  });
  const resume = attempt(() => post(`/api/jobs/${job}/resume`, undefined, {}).then(refresh));
  const goOn = h("button.small", { onclick: resume, hidden: true }, "Resume");
  const download = downloadLink("a.button.small", { path: `${path}/downloads/book.sqlite`, name: `${name}.book` }, "Download");
  const buttons = h(
    "div.row",
    h("a.button.primary.small", { href: link("/analysis", { book: job }) }, "Explore"),
    h("a.button.small", { href: `#/jobs/${job}` }, "Job"),
    download,
    goOn,
    isOwn && h("button.small.danger", { onclick: drop }, "Drop"),
  );
  const fields = [numberField("positions", "Most positions"), numberField("memory_mb", "Most MB")];
  const bounds = group("div.bounds", fields, null);
  bounds.append(h("button", "Change"));
  const onsubmit = submitting(async () => {
    await post("/api/books", { name, ...(await bounds.read()) }, {});
    await refresh();
  });
  const change = h("details", h("summary", "Change its bounds"), h("form", { onsubmit }, bounds));
  let offeredFor = "";
  /** @param {KeptBook} book */
  async function show(book) {
    facts.show(book);
    const standing = `${book.state} ${book.positions > 0}`;
    if (standing === offeredFor) return;
    const { controls, downloads } = await get(`/api/jobs/${job}/actions`, {});
    offeredFor = standing;
    goOn.hidden = !controls.includes("resume");
    download.hidden = !downloads.includes("book.sqlite");
  }
  return { element: h("section.card.stack", { "aria-label": name }, facts, buttons, isOwn && change), show };
}

/** @param {KeptBook} book */
function bookFacts(book) {
  const share = Math.max(book.positions / book.max_positions, book.bytes / book.max_bytes);
  const sizes = [
    gameNamed(book.game)?.title ?? book.game,
    `${figure(book.positions)} of ${figure(book.max_positions)} positions`,
    `${figure(book.bytes / MB)} of ${figure(book.max_bytes / MB)} MB`,
    book.queued > 0 && `${figure(book.queued)} queued`,
    book.owner && `by ${book.owner}`,
  ];
  const note = NOTES[book.state] ?? (book.note && `${capital(book.note)}.`);
  return [
    h("div.spread", h("h2", book.name), h("span.badge", { class: TONES[book.state] ?? "warn" }, capital(book.state))),
    h("progress", { max: 1, value: share, "aria-label": "Share of its bound" }),
    h("p.small.muted", sizes.filter(Boolean).join(" · ")),
    note && h("p.small", note),
  ];
}
