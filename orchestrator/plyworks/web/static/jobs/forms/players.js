// A player's fields. Each shows only for the players, and in the games, that can use it.

import { botField } from "./bots.js";
import { constant, folded, meaning, when } from "./fields.js";
import { parametersField } from "./parameters.js";
import { rowList } from "./rows.js";
import { bookNameField, inGamesWith, limitFields } from "./shared.js";

/** @typedef {import("./model.js").Model} Model */

const LIMITS = ["depth", "nodes", "time", "clock"];

/**
 * @param {Model} model
 * @param {string} key It holds the list.
 * @param {string} title
 * @param {object[]} starters
 * @param {any} game The choice of the game, or its name.
 * @param {string[]} [refused] Keys that this list's players cannot have.
 */
export function playerList(model, key, title, starters, game, refused = []) {
  model.omit(key);
  const makeParts = () => playerParts(model.table(key).omit(...refused), game).parts;
  const usual = (/** @type {number} */ count) => ({ name: `player ${count}` });
  return rowList({ key, title, noun: "player", makeParts, usual }, starters);
}

/**
 * @param {Model} model
 * @param {any} game
 * @param {boolean} [isTuned] It then has options, and no army of its own.
 */
export function playerParts(model, game, isTuned = false) {
  const others = [["random", "Random moves"], ["bot", "A bot on the workers"]].slice(isTuned ? 1 : 0);
  const [type, ...amounts] = limitFields(model, "Plays by", LIMITS, others, isTuned ? "nodes" : "");
  model.omit("type", "protocol", "random", "army");
  const isFor = (/** @type {string} */ player) => (/** @type {Record<string, any>} */ about) =>
    about["x-players"]?.split(" ").includes(player);
  const ofOurs = (/** @type {any} */ part) => when(type, LIMITS, part);
  function ofBots(/** @type {any} */ part) {
    const { write } = part;
    part.write = (/** @type {{bot?: string}} */ given) => given.bot != null && write(given);
    return when(type, ["bot"], part);
  }
  const army = () => inGamesWith(game, "example_armies", model.field("army", "Own army", { placeholder: "None" }));
  const book = () => bookNameField("book", "Book in the cluster", { placeholder: "A name or a job’s ID" });
  const parts = [
    model.field("name", "Name"),
    type,
    ...amounts,
    ...(isTuned ? [] : [meaning(type, "random", constant({ random: true }))]),
    meaning(type, "bot", botField(model)),
    ofBots(model.field("time", "Seconds")),
    ...(isTuned ? [] : [army()]),
    folded("More", [
      ...(model.placed.has("book") ? [] : [ofOurs(book())]),
      ofOurs(model.field("random_plies", "Own random plies", { hint: model.about("random_plies").description })),
      ofOurs(inGamesWith(game, "search_parameters", parametersField())),
      ofOurs(model.field("book_data", "Book from a file")),
      ofOurs(inGamesWith(game, "takes_weights", model.field("weights"))),
      ...model.omit("book").rest(isFor("engine")).map(ofOurs),
      ...["clock", "depth", "nodes"].map((key) => ofBots(model.field(key))),
      ...model.rest(isFor("named")).map(ofBots),
      ...model.rest((about) => !about["x-players"]),
    ]),
  ];
  return { type, parts };
}
