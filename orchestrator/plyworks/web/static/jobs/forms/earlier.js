// An earlier job's specification, put back into a form.

import { get } from "../../shell/api.js";
import { notice } from "../../shell/widgets.js";

/**
 * The paths of the values that say something, such as "players 1 depth".
 * @param {object} given
 * @returns {string[]}
 */
const givenKeys = (given) =>
  Object.entries(given).flatMap(([key, value]) => {
    if (value == null || value === false) return [];
    const name = /^\d+$/.test(key) ? Number(key) + 1 : key.replaceAll("_", " ");
    const isTable = typeof value === "object" && [value].flat().some((it) => typeof it === "object");
    return isTable ? givenKeys(value).map((it) => `${name} ${it}`) : [`${name}`];
  });

/**
 * Gives a warning of whatever the form has no field for.
 * @param {{write(given: object): boolean, read(): Promise<object>}} fields
 * @param {string} id The earlier job's.
 */
export async function refill(fields, id) {
  const path = `/api/jobs/${encodeURIComponent(id)}/specification`;
  const earlier = await get(path, {}).catch(() => null);
  if (!earlier) return notice("The earlier job’s options are not kept: this is a new form.", "warn");
  const hasStart = earlier.position || earlier.moves;
  fields.write({ openings: hasStart ? "start" : null, ...earlier });
  const held = givenKeys({ kind: true, ...(await fields.read().catch(() => earlier)) });
  const lost = givenKeys(earlier).filter((it) => !held.includes(it));
  return lost.length > 0 && notice(`This form leaves out the earlier job’s ${lost.join(", ")}.`, "warn");
}
