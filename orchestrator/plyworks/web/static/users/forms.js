// The forms that add, change and revoke a user.

import { capital } from "../jobs/format.js";
import { checkField, choiceField, group, numberField, textField, wide } from "../jobs/forms/fields.js";
import { post, request } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { session } from "../shell/user.js";
import { toast } from "../shell/widgets.js";

/**
 * @typedef {object} User
 * @property {string} name
 * @property {string} role
 * @property {boolean} may_ship_code
 * @property {string | null} revoked The cause.
 * @property {number | null} max_priority
 * @property {number | null} max_open_jobs
 * @property {number | null} max_storage_mb
 * @property {number} open_jobs
 * @property {number} storage_mb
 */

const ROLES = ["viewer", "member", "admin", "worker"].map((it) => [it, capital(it)]);
const ABOUT_ROLES = "A viewer only looks, a member runs jobs, an admin changes anything, and a worker lends a machine as a guest.";

/** @type {["max_priority" | "max_open_jobs" | "max_storage_mb", string][]} */
const LIMITS = [
  ["max_priority", "Highest priority"],
  ["max_open_jobs", "Most open jobs"],
  ["max_storage_mb", "Most storage, in MB"],
];

/** @param {{role: string}} user */
export const submitsJobs = ({ role }) => ["member", "admin"].includes(role);

/** @param {User} user */
export const pathOf = ({ name }) => `/api/users/${encodeURIComponent(name)}`;

/** @param {(user: User & {token: string}) => Promise<void>} onAdded */
export function addForm(onAdded) {
  const name = textField("name", "Name", { hint: undefined, required: true, maxlength: 40 });
  const fields = group("div.fields", [name, choiceField("role", "Role", ROLES, "member")], null);
  fields.append(h("div.beside-fields", h("button.primary", "Add the user")));
  const onsubmit = submitting(async () => {
    const user = await post("/api/users", await fields.read(), {});
    name.input.value = "";
    await onAdded(user);
  });
  return h("form.card.stack", { onsubmit }, h("h2", "Add a user"), h("p.small.muted", ABOUT_ROLES), fields);
}

/**
 * @param {string} label
 * @param {string} tone
 * @param {() => unknown} onclick Closes the form.
 */
const buttons = (label, tone, onclick) =>
  h(
    "div.row",
    h("button", { class: tone, "data-takes-refusals": true }, label),
    h("button.quiet", { type: "button", onclick }, "Cancel"),
  );

/**
 * Only what the admin has changed is sent, so that a new role brings its own limits.
 * @param {User} user
 * @param {() => Promise<void>} close
 */
export function changeForm(user, close) {
  const role = choiceField("role", "Role", ROLES, user.role);
  const limits = LIMITS.map(([key, label]) =>
    numberField(key, label, { hint: undefined, value: user[key], placeholder: "No limit" }),
  );
  // A browser cannot give this right, since it never has it.
  const code = user.may_ship_code ? [wide(checkField("may_ship_code", "May ship code", true))] : [];
  const fields = group("div.fields", [role, ...(submitsJobs(user) ? limits : []), ...code], null);
  const onsubmit = submitting(async () => {
    const given = Object.entries(await fields.read()).map(([key, it]) => [key, it ?? null]);
    const body = Object.fromEntries(given.filter(([key, it]) => it !== user[/** @type {keyof User} */ (key)]));
    await request("PATCH", pathOf(user), { body });
    toast("Saved.");
    await close();
  });
  const hint = ["The right to ship code is given with ", h("code", `plyworks user change ${user.name} --may-ship-code`), "."];
  const lacksCode = submitsJobs(user) && !user.may_ship_code;
  return h("form.stack", { onsubmit }, fields, lacksCode && h("p.small.muted", hint), buttons("Save", "primary", close));
}

/**
 * A guest that is revoked already can still have its results replaced.
 * @param {User} user
 * @param {() => Promise<void>} close
 */
export function revokeForm(user, close) {
  const isGuest = user.role === "worker";
  const cause = wide(textField("cause", "Why", { hint: "Its holder is told this.", maxlength: 200 }));
  const replace = wide(checkField("replace_results", "Replace all its results, by doing that work again"));
  const fields = group("div.fields", user.revoked ? [] : [cause, ...(isGuest ? [replace] : [])], null);
  const onsubmit = submitting(async () => {
    const body = user.revoked ? { replace_results: true } : await fields.read();
    const { replaced_jobs: jobs } = await post(`${pathOf(user)}/revoke`, body, {});
    if (body.replace_results) toast(`Jobs in which its results are replaced: ${jobs.length}.`);
    await close();
  });
  const effect = user.name === session.user ? "This signs you out." : `Its ${isGuest ? "tasks go to others" : "jobs go on"}.`;
  const question = user.revoked
    ? `Replace all results of ${user.name}, by doing that work again?`
    : `Revoke the token of ${user.name}? ${effect}`;
  const answer = buttons(user.revoked ? "Replace them" : "Revoke the token", "danger", close);
  return h("form.stack", { onsubmit }, h("p", h("b", question)), !user.revoked && fields, answer);
}
