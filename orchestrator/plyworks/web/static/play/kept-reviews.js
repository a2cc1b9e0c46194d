// The judged moves of this tab's last reviews. The engine works against a clock, so a review that
// was made again after a reload could come out otherwise.

const KEPT = 40;

/** @returns {[string, object[]][]} The latest first. */
const kept = () => JSON.parse(sessionStorage.getItem("reviews") ?? "[]");

/** @param {string} key */
export const keptEntries = (key) => kept().find(([it]) => it === key)?.[1] ?? [];

/**
 * @param {string} key
 * @param {object[]} entries
 */
export function keepEntries(key, entries) {
  const reviews = [[key, entries], ...kept().filter(([it]) => it !== key)].slice(0, KEPT);
  for (; reviews.length > 0; reviews.pop()) {
    try {
      return sessionStorage.setItem("reviews", JSON.stringify(reviews));
    } catch {
      // The storage is full, so the oldest makes room.
    }
  }
}
