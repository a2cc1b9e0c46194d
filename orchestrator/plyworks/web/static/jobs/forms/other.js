// The form of a kind that has no form of its own. It follows from the kind's schema alone.

import { section } from "./fields.js";
import { whereFields } from "./shared.js";

export const purpose = "";

/**
 * @param {import("./model.js").Model} model
 * @param {URLSearchParams} query
 */
export function parts(model, query) {
  const { properties } = model.schema;
  const isInAGame = ["game", "rules", "armies", "position", "moves", "roster"].every((it) => it in properties);
  const where = isInAGame && whereFields(model, query);
  const places = where ? [section("Where", [...where.variant, ...where.start, where.roster])] : [];
  return [...places, section("Options", model.rest((about) => about["x-group"] !== "Job"))];
}
