// Who is signed in, and so which controls the page offers. The server makes the real checks.

import { get } from "./api.js";

/**
 * @typedef {"view" | "inspect" | "play" | "submit" | "administer"} Right
 *
 * @typedef {object} Session
 * @property {boolean} needs_token
 * @property {boolean} public Whether anybody may view.
 * @property {boolean} admitted Whether this browser may at least view.
 * @property {string | null} user The cluster's own token has no name.
 * @property {string | null} role
 * @property {Right[]} rights
 * @property {boolean} has_users
 * @property {string | null} refused Why the browser has just been signed out.
 * @property {string | null} [pin] The digest of the server's self-signed certificate.
 */

/** @type {Session} */
export let session = {
  needs_token: true,
  public: false,
  admitted: false,
  user: null,
  role: null,
  rights: [],
  has_users: false,
  refused: null,
};

/** The server gives the cause of a sign-out only once, so it is kept until the page reloads. */
export async function loadSession() {
  /** @type {Session} */
  const latest = await get("/api/session", {});
  session = { ...latest, refused: latest.refused ?? (latest.role ? null : session.refused) };
}

export function forgetRefusal() {
  session = { ...session, refused: null };
}

/** @param {Right} [right] */
export const may = (right = "view") => session.rights.includes(right);

export const mayWrite = () => may("submit");

export const isAdmin = () => may("administer");

/** @param {string | null | undefined} owner */
export const mayChange = (owner) => isAdmin() || (mayWrite() && owner === session.user);
