// Turns the server's problem documents into sentences. Most of its messages suit the page as they
// are. The page words those that speak of commands, files or a position's text.

/**
 * @typedef {{key: (string | number)[], line?: number | null, cause: string}} Place
 * @typedef {{error: string, code?: string, parameters?: Record<string, any>, place?: Place}} Problem
 */

const numbered = (/** @type {number} */ number) => (number ? `Move ${number}: ` : "");
const spaced = (/** @type {string} */ name) => name.replaceAll("_", " ");
const capital = (/** @type {string} */ text) => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * By the error's code. A plug-in's error may lack the parameters, and then keeps its own message.
 * @type {Record<string, (parameters: Record<string, any>) => string | undefined>}
 */
const WORDINGS = {
  illegal_move: ({ number, passes, move, reason, hint = "" }) =>
    reason && `${numbered(number)}${passes ? "after a forced pass, " : ""}'${move}' is illegal: ${reason}${hint}`,
  unreadable_move: ({ number, move, reason, hint = "" }) =>
    reason && `${numbered(number)}cannot read move '${move}': ${reason}${hint}`,
  invalid_value: ({ name, rule, given }) => `${spaced(name)} must ${rule}, not ${given}`,
  missing_key: ({ name }) => `${spaced(name)} is missing`,
  unknown_job: ({ job }) => job && `unknown job '${job}': it may have been deleted`,
  unknown_book: ({ book }) => book && `the cluster has no book '${book}': Books lists those that it keeps`,
  league_exists: ({ league }) => `there is a league named '${league}' already: add to it on its page, or choose another name`,
  full_book: ({ book }) => `the book '${book}' has reached its bound: raise that under Books`,
  priority_limit: ({ limit }) => `priority must be at most ${limit} for your jobs: an admin can raise that under Users`,
  no_puzzles: ({ shortest, longest }) =>
    `the book has no proved win of ${shortest} to ${longest} plies that a move could miss: build a larger one, or a proof`,
  no_rule_sets: ({ game }) => `${game} has no rule sets: leave Rules empty`,
  other_rules: ({ played, chosen }) =>
    `this game was played under the ${played} rules, and not the ${chosen} rules: choose Rules to match`,
  armies_needed: ({ example }) =>
    `armies are needed: choose one for each seat, as in ${example} (or RN/MS/QS for three players)`,
  too_few_players: ({ seats, players }) =>
    `games of ${seats} seats need at least ${seats}, and this has ${players}: add a player`,
  limit_needed: ({ player }) => `player '${player}' needs a limit: give it a depth, nodes, a time or a clock`,
};

/** @param {Problem} problem */
const ownWords = ({ code = "", parameters = {} }) => WORDINGS[code]?.(parameters);

const onLine = (/** @type {Place | undefined} */ place) => (place?.line ? `Line ${place.line}: ` : "");

/** @param {Problem} problem */
export function sentence(problem) {
  const words = ownWords(problem);
  return capital(words ? onLine(problem.place) + words : problem.error);
}

/**
 * A message that stands beside its field need not begin with the field's name.
 * @param {Problem} problem
 */
export function sentenceBeside(problem) {
  const { place } = problem;
  if (!place) return sentence(problem);
  const names = place.key.map((it, index) =>
    typeof it === "number" ? `${String(place.key[index - 1]).replace(/s$/, "")} ${it + 1}` : it,
  );
  const parts = (ownWords(problem) ?? place.cause).split(": ");
  while (parts.length > 1 && names.includes(parts[0])) parts.shift();
  return capital(onLine(place) + parts.join(": ").replace(/begin [\w ]+ with \[\[players\]\]/, "add a player"));
}
