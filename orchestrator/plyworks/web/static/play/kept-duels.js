// The Kamisado games that this browser has begun, so that it can lead back to them.
// One is forgotten only when its end has been seen, or when the server no longer has it.

import { get } from "../shell/api.js";
import { recall, remember } from "../shell/memory.js";

/**
 * @typedef {object} Kept
 * @property {string} id
 * @property {number} [begun] When this browser first saw it, in milliseconds.
 * @property {boolean} [hints]
 * @property {number | null} [roundSeen] The round that Next round last led to.
 */

/** @returns {Kept[]} The latest first. */
function keptDuels() {
  return recall("duels", []);
}

/** @param {string} id */
const allBut = (id) => keptDuels().filter((it) => it.id !== id);

/** @param {string} id */
export const keptDuel = (id) => keptDuels().find((it) => it.id === id);

/** @param {string} id */
export const forgetDuel = (id) => remember("duels", allBut(id));

/**
 * @param {{id: string, is_over: boolean}} duel
 * @param {Pick<Kept, "hints" | "roundSeen">} choices
 */
export function keepDuel({ id, is_over: isOver }, choices) {
  if (isOver) return forgetDuel(id);
  remember("duels", [{ id, begun: Date.now(), ...keptDuel(id), ...choices }, ...allBut(id)]);
}

/**
 * Each with its `duel` as it now stands, which is null if the request failed.
 * @param {AbortSignal} signal
 */
export async function readKeptDuels(signal) {
  /** @param {Kept} kept */
  async function read(kept) {
    const duel = await get(`/api/duels/${kept.id}`, { signal }).catch((error) => {
      if (error.status === 404) forgetDuel(kept.id);
      return null;
    });
    return { ...kept, duel };
  }
  return (await Promise.all(keptDuels().map(read))).filter((it) => keptDuel(it.id));
}
