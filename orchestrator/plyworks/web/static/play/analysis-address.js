// Reads the analysis board's address, which anybody may have typed. An odd value counts as none.

import { gameNamed, games } from "../shell/games.js";

/**
 * @param {URLSearchParams} query
 * @param {string} name
 */
function wholeNumber(query, name) {
  const text = query.get(name)?.trim() ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}

/** @param {URLSearchParams} query */
export const plyOf = (query) => wholeNumber(query, "ply");

/** @param {URLSearchParams} query */
export const asksForReview = (query) => !["0", "false", null].includes(query.get("review"));

/**
 * @param {URLSearchParams} query
 * @param {number} seats
 */
export function sideOf(query, seats) {
  const side = wholeNumber(query, "side");
  return side && side <= seats ? side : undefined;
}

/**
 * @param {URLSearchParams} query
 * @param {number} seats
 */
export function playersOf(query, seats) {
  const [names, colours] = [query.get("names")?.split("\n"), query.get("colours")?.split(" ")];
  if (!names?.some((it) => it.trim())) return undefined;
  return Array.from({ length: seats }, (_, at) => ({
    name: names[at]?.trim() || `Seat ${at + 1}`,
    colour: colours?.[at],
  }));
}

/**
 * The game, without its variations.
 * @param {URLSearchParams} query
 */
export function whereOf(query) {
  const names = ["game", "rules", "roster", "armies", "position", "match", "moves"];
  const where = Object.fromEntries(names.map((name) => [name, query.get(name) || undefined]));
  where.game = where.game?.trim().toLowerCase() ?? games[0].name;
  where.moves = query.get("main") || where.moves;
  if (!where.position) where.armies ??= gameNamed(where.game)?.example_armies ?? undefined;
  const given = (query.get("forfeits") ?? "").split(" ").flatMap((text) => {
    const [, ply, seat, reason] = text.match(/^(\d{1,4})-([1-3])(?:-(\w{1,30}))?$/) ?? [];
    return ply ? [{ ply: Number(ply), seat: Number(seat), reason: reason?.replaceAll("_", " ") }] : [];
  });
  const plies = where.moves?.split(/[\s,]+/).length ?? 0;
  return { ...where, forfeits: given.filter((it) => it.ply <= plies).slice(0, 2) };
}
