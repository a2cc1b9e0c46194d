// An outside engine in place of ours. The page can only name a bot from the workers' lists.

import { botField } from "./bots.js";
import { choiceField, meaning } from "./fields.js";

/** @param {import("./model.js").Model} model */
export function analystFields(model) {
  const choice = choiceField(null, "Engine", [["own", "Ours"], ["listed", "A listed bot"]]);
  return [choice, meaning(choice, "listed", botField(model, "engine"))];
}
