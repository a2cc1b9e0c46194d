// The cluster's users, kept current, for an admin.

import { counted, number } from "../jobs/format.js";
import { poll, problemSlot, slot } from "../jobs/live.js";
import { get, post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { giveFocus } from "../shell/focus.js";
import { link, setTitle } from "../shell/router.js";
import { session } from "../shell/user.js";
import { attempt, notice } from "../shell/widgets.js";
import { addForm, changeForm, pathOf, revokeForm, submitsJobs } from "./forms.js";
import { tokenCard } from "./token.js";

/** @import { User } from "./forms.js" */

const FEW_USERS = 10;
const MOST_ROWS = 50;
const UNGUARDED = "This server asks for no token, so whoever reaches it is an admin.";

/**
 * @param {HTMLElement} root
 * @param {{signal: AbortSignal}} visit
 */
export default function (root, { signal }) {
  /** @type {User[]} */
  let users = [];
  /** @type {Map<string, ReturnType<typeof userRow>>} */
  const rows = new Map();
  const problem = problemSlot();
  const tokens = h("div.stack.live-part");
  const summary = h("p.muted");
  const search = h("input", { type: "search", "aria-label": "Find a user", placeholder: "Name, role or “revoked”", hidden: true, oninput: draw });
  const list = h("ul.card.user-list", { hidden: true });
  const rest = h("p.small.muted.live-part");

  function draw() {
    /** @type {string[]} */
    const words = search.value.toLowerCase().split(/\s+/);
    const textOf = (/** @type {User} */ it) => `${it.name} ${it.role} ${it.revoked ? "revoked" : ""}`.toLowerCase();
    const found = users.filter((user) => words.every((it) => textOf(user).includes(it)));
    const shown = found.slice(0, MOST_ROWS).map((user) => {
      const row = rows.get(user.name) ?? userRow(refresh, showToken);
      rows.set(user.name, row);
      row.show(user);
      return row.element;
    });
    const isSame = shown.length === list.children.length && shown.every((it, i) => list.children[i] === it);
    if (!isSame) fill(list, shown);
    list.hidden = shown.length === 0;
    search.hidden = users.length <= FEW_USERS;
    const revoked = users.filter((it) => it.revoked).length;
    fill(summary, counted(users.length, "user"), revoked > 0 && ` · ${number(revoked)} revoked`);
    fill(rest, found.length > shown.length && `These are the first ${MOST_ROWS} of ${number(found.length)}. Find the others by name.`);
  }

  async function refresh() {
    /** @type {User[]} */
    const all = (await get("/api/users", { signal })).users;
    // Guests may be hundreds, so the people come first.
    users = all.toSorted((a, b) => Number(a.role === "worker") - Number(b.role === "worker"));
    draw();
  }

  /** @param {User & {token: string}} user */
  async function showToken(user) {
    const card = tokenCard(user, () => card.remove());
    tokens.prepend(card);
    giveFocus(card);
    card.scrollIntoView({ block: "nearest" });
    if (user.name !== session.user) await refresh();
  }

  setTitle("Users");
  const head = h("div.page-head", h("div", h("h1", "Users"), summary));
  fill(root, head, problem, !session.needs_token && notice(UNGUARDED, "warn"), addForm(showToken), tokens, search, list, rest);
  poll(refresh, signal, problem);
}

/**
 * @param {() => Promise<void>} refresh
 * @param {(user: User & {token: string}) => Promise<void>} showToken
 */
function userRow(refresh, showToken) {
  /** @type {User} */
  let user;
  const form = h("div.user-form.live-part");
  const facts = slot("div.user-facts", userFacts);

  /** @param {typeof changeForm} make */
  const opener = (make) => () => {
    fill(form, make(user, () => (fill(form), refresh())));
    form.querySelector("input, select, button.quiet").focus();
  };
  const renew = attempt(async () => {
    const question = user.revoked ? `Admit ${user.name} again, with a new token?` : `Give ${user.name} a new token, and end the old one?`;
    if (confirm(question)) await showToken(await post(`${pathOf(user)}/token`, undefined, {}));
  });
  const buttons = slot("div.row", (/** @type {boolean} */ isRevoked, /** @type {boolean} */ isGuest, /** @type {boolean} */ mayRenew) => [
    !isRevoked && h("button.small", { onclick: opener(changeForm) }, "Change"),
    mayRenew && h("button.small", { onclick: renew }, "New token"),
    (!isRevoked || isGuest) && h("button.small.danger", { onclick: opener(revokeForm) }, isRevoked ? "Replace its results" : "Revoke"),
  ]);
  const element = h("li", facts, buttons, form);

  /** @param {User} latest */
  function show(latest) {
    user = latest;
    element.setAttribute("aria-label", user.name);
    facts.show(user);
    // A browser may not have a token that ships code, and one's own new token would sign it out.
    buttons.show(Boolean(user.revoked), user.role === "worker", !user.may_ship_code && user.name !== session.user);
  }
  return { element, show };
}

/** @param {User} user */
function userFacts(user) {
  const used = (/** @type {number} */ amount, /** @type {number | null} */ limit) =>
    limit == null ? number(amount) : `${number(amount)} of ${number(limit)}`;
  const noun = (user.max_open_jobs ?? user.open_jobs) === 1 ? "job" : "jobs";
  const jobs = h("a", { href: link("/jobs", { owner: user.name }) }, `${used(user.open_jobs, user.max_open_jobs)} open ${noun}`);
  const priority = user.max_priority != null && [" · ", h("span.unbroken", `priority up to ${number(user.max_priority)}`)];
  return [
    h(
      "div.row",
      h("b.name", user.name),
      h("span.badge", user.role),
      user.may_ship_code && h("span.badge.accent", "ships code"),
      user.revoked && h("span.badge.bad", "revoked"),
    ),
    submitsJobs(user) && h("p.small.muted", jobs, ` · ${used(user.storage_mb, user.max_storage_mb)} MB`, priority),
    user.revoked && h("p.small.name", "Revoked: ", h("bdi", user.revoked)),
  ];
}
