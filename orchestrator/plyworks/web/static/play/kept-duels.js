// The Kamisado games that this browser has begun, so that it can lead back to them.

import { get } from "../shell/api.js";
import { recall, remember } from "../shell/memory.js";

/** @typedef {{id: string, mode?: string, hints?: boolean}} Kept */

const KEPT_OF_A_MODE = 2;

/** @returns {Kept[]} The latest first. */
function keptDuels() {
  return recall("duels", []);
}

/** @param {string} id */
export const hadHints = (id) => keptDuels().some((it) => it.id === id && it.hints);

/**
 * @param {{id: string, mode: string, is_over: boolean}} duel
 * @param {boolean} hints
 */
export function keepDuel({ id, mode, is_over: isOver }, hints) {
  const others = keptDuels().filter((it) => it.id !== id);
  const all = isOver ? others : [{ id, mode, hints }, ...others];
  const older = all.filter((it) => it.mode === mode).slice(KEPT_OF_A_MODE);
  remember("duels", all.filter((it) => !older.includes(it)));
}

/** @param {AbortSignal} signal */
export async function unfinishedDuels(signal) {
  const read = (/** @type {Kept} */ { id }) => get(`/api/duels/${id}`, { signal }).catch(() => null);
  return (await Promise.all(keptDuels().map(read))).filter((it) => it && !it.is_over);
}
