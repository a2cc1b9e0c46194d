// What has been typed and not yet sent. It stays in its tab, and belongs to whoever typed it.

import { session } from "./user.js";

const NAME = "drafts";

export const forgetDrafts = () => sessionStorage.removeItem(NAME);

/** @returns {Record<string, unknown>} */
function ownDrafts() {
  const kept = JSON.parse(sessionStorage.getItem(NAME) ?? "null");
  if (kept?.user === session.user) return kept.drafts;
  forgetDrafts();
  return {};
}

/** @param {string} name */
export const recallDraft = (name) => ownDrafts()[name];

/**
 * @param {string} name
 * @param {unknown} draft Null removes it.
 */
export function keepDraft(name, draft) {
  const others = { ...ownDrafts(), [name]: undefined };
  // If the storage is full, having no draft is better than having an old one.
  for (const drafts of [{ ...others, [name]: draft ?? undefined }, others]) {
    try {
      return sessionStorage.setItem(NAME, JSON.stringify({ user: session.user, drafts }));
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
    }
  }
}
