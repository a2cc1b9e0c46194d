// The games that the server has installed.

import { get } from "./api.js";

/**
 * @typedef {{name: string, default: number, least: number, most: number, meaning: string}} SearchParameter
 *
 * @typedef {object} Game What `Game.options()` declares, and the files of its own art.
 * @property {string} name
 * @property {string} title
 * @property {string[]} rule_sets The first is the default.
 * @property {boolean} takes_other_rules
 * @property {boolean} takes_roster
 * @property {string | null} example_armies
 * @property {string} example_moves
 * @property {number[]} seat_counts
 * @property {boolean} shuffles_setups
 * @property {Record<string, number>} match_lengths
 * @property {string | null} match_rules
 * @property {boolean} full_width
 * @property {SearchParameter[]} search_parameters
 * @property {boolean} takes_weights
 * @property {string[]} art
 */

/** @type {Game[]} The first is the default. */
export const games = await get("/static/games/index.json");

/** @param {string} name */
export const gameNamed = (name) => games.find((it) => it.name === name);
