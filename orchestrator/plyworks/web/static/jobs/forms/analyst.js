// An outside engine in place of ours. The page can only name a bot from the workers' lists.

import { botField } from "./bots.js";
import { choiceField, choose, meaning, onlyIf, when } from "./fields.js";

/** @param {import("./model.js").Model} model */
export function analystFields(model) {
  const choice = choiceField(null, "Engine", [["own", "Ours"], ["listed", "A listed bot"]]);
  const bot = meaning(choice, "listed", botField(model, "engine"));
  const parts = [choice, bot];

  /**
   * For what only our engine can do.
   * @param {any} part
   */
  const ofOurs = (part) => when(choice, ["own"], part);

  /**
   * Goes back to our engine, and offers no other, while another choice has one of these values.
   * @param {any} other
   * @param {string[]} values
   */
  function notWith(other, values) {
    const isOffered = () => !values.includes(other.input.value);
    other.input.addEventListener("change", () => isOffered() || choose(choice.input, "own"));
    onlyIf(other, isOffered, choice);
  }
  return { parts, ofOurs, notWith };
}
