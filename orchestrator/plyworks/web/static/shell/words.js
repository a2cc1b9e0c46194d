// The server words its messages for files and commands too. These are the page's words for them.

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/ is illegal in '[^']*':/, " is illegal:"],
  [/ in position '[^']*':/, ":"],
  [/: begin each with \[\[players\]\]/, ": add a player"],
  [/ with rules = "(.+?)"/, " under the $1 rules"],
  [/, as in --armies /, ", as in "],
  [/ with --roster\b/, " under Roster"],
  [/: leave out --rules.*/, ": leave Rules empty"],
  [/give --rules to match/, "choose Rules to match"],
  [/`([a-z]+)`/g, "“$1”"],
  [/ --proof-nodes\b/, " “Proof nodes”"],
  [/ --positions\b/, " “Positions”"],
  [/ --plies\b/, " “Plies”"],
  [/leave out --proof\b/, "choose a book of openings"],
  [/one without --proof\b/, "a book of openings"],
  [/: `plyworks jobs` lists the jobs/, ": it may have been deleted"],
  [/ `plyworks extend \w+ --without-hosts flagged`/, " Extending the job without that host"],
  [/ \(or `random = true`, or a bot's command\)/, ""],
];

// What is in quotes is the user's own text, and a path is no key.
const QUOTE_OR_KEY = /(?<!\w)'[^']*'|"[^"]*"|`[^`]*`|(?<![^ (])([a-z]+(?:_[a-z]+)+)(?![^ ,:)])/g;

/** @param {string} message */
export function plainWords(message) {
  const reworded = REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), message);
  const text = reworded.replace(QUOTE_OR_KEY, (found, key) => key?.replaceAll("_", " ") ?? found);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
