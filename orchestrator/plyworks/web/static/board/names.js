// Speaks of the seats by their players' names, where those are known.

/** @typedef {{name: string, colour?: string}[] | undefined} Players By seat. */

/** @type {Record<string, string>} */
const OF_YOU = { "": "you", "'s": "your", "’s": "your", " has": "you have", " is": "you are", " wins": "you win" };

/**
 * @param {string} text May say "Seat 1" or "seat 1".
 * @param {Players} players
 */
export function withNames(text, players) {
  const personal = players ? text.replace(", with its ", ", with the ") : text; // A person is no "it".
  return personal.replace(/\b([Ss])eat (\d)\b(['’]s| has\b| is\b| wins\b|)/g, (whole, initial, seat, rest) => {
    const name = players?.[seat - 1]?.name;
    if (!name) return whole;
    if (name === "You") return initial === "S" ? `Y${OF_YOU[rest].slice(1)}` : OF_YOU[rest];
    const isShared = players.filter((it) => it.name === name).length > 1;
    return `${name}${isShared ? ` (seat ${seat})` : ""}${rest}`;
  });
}
