// A bot's name, which is offered from the workers' own lists, and checked against them.

import { get } from "../../shell/api.js";
import { FieldError } from "../../shell/complaints.js";
import { fill, h } from "../../shell/dom.js";

const HOW_TO_LIST = "They list none yet: whoever runs them adds bots to their bots.toml.";

/** @returns {Promise<string[] | null>} Null while some worker's list is not known. */
async function listedBots() {
  /** @type {{workers: {bots: string[] | null}[]}} */
  const { workers } = await get("/api/cluster", {}).catch(() => ({ workers: [] }));
  const isKnown = workers.length > 0 && workers.every((it) => it.bots);
  return isKnown ? [...new Set(workers.flatMap((it) => it.bots ?? []))].sort() : null;
}

/** @param {import("./model.js").Model} model */
export function botField(model, key = "bot") {
  /** @type {any} */
  const part = model.field(key, "Bot's name", { required: true });
  const [input, read] = [part.input, part.read];
  const options = h("datalist", { id: `${input.id}-bots` });
  input.setAttribute("list", options.id);
  part.append(options);

  async function offer() {
    const names = await listedBots();
    fill(options, names?.map((value) => h("option", { value })));
    if (names) input.placeholder = names.length > 0 ? names.join(", ") : "None is listed";
    return names;
  }

  part.read = async () => {
    const [names, name] = [await offer(), input.value.trim()];
    if (names && !names.includes(name)) {
      const listed = names.length > 0 ? `They list ${names.join(", ")}.` : HOW_TO_LIST;
      throw new FieldError(`The workers have no bot named “${name}”. ${listed}`, input);
    }
    return read();
  };
  input.addEventListener("focus", offer);
  return part;
}
