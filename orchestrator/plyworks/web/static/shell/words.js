// The server words its messages for files and commands too. These are the page's words for them.

/** @type {[RegExp, string][]} */
const REWORDINGS = [
  [/ is illegal in '[^']*':/, " is illegal:"],
  [/ in position '[^']*':/, ":"],
  [/: begin each with \[\[players\]\]/, ": add a player"],
  [/keep one \[\[players\]\], or/, "keep one player, or"],
  [/give a \[\[parameters\]\] with name,/, "add one, with its option,"],
  [/ with --seats (\d)/, " for $1 seats"],
  [/ or more random_plies\b/, " or more random plies"],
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

/**
 * For a job's warnings and errors, where players' names and bots' output stand without quotes.
 * @param {string} message
 */
export const reworded = (message) =>
  REWORDINGS.reduce((text, [from, to]) => text.replace(from, to), message);

/** @param {string} refusal */
export function plainWords(refusal) {
  const text = reworded(refusal).replace(QUOTE_OR_KEY, (found, key) => key?.replaceAll("_", " ") ?? found);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
