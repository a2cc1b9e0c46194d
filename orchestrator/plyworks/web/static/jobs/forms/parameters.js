// Our engine's search parameters, typed as the table that a tune's result gives.

import { FieldError } from "../../shell/complaints.js";
import { textField } from "./fields.js";

const SETTING = /([A-Za-z]\w*)\s*[=:]\s*"?(-?[\d.]+)"?/g;

export function parametersField() {
  /** @type {any} */
  const part = textField("options", "Search parameters", { placeholder: "Name = 40, Other = 3" });
  const { input, write } = part;
  part.read = () => {
    const rest = input.value.replace(SETTING, "").replace(/^\s*options\s*=|[\s,;{}]/g, "");
    if (rest) throw new FieldError("Write each as a name, = and a number, with commas between.", input);
    const settings = [...input.value.matchAll(SETTING)].map(([, name, value]) => [name, value]);
    return settings.length > 0 ? { options: Object.fromEntries(settings) } : {};
  };
  part.write = (/** @type {{options?: object}} */ { options }) =>
    write({ options: options && Object.entries(options).map((it) => it.join(" = ")) });
  return part;
}
