// Parts of a form. Each is an element whose `read()` gives its share of the specification.

import { fill, h } from "../../shell/dom.js";
import { field, select } from "../../shell/widgets.js";
import { readBase64, readText } from "./files.js";

const part = (element, input, read) => Object.assign(element, { input, read });

/** Parts that are hidden add nothing. */
export function group(selector, parts, heading) {
  return part(h(selector, heading, parts), null, async () => {
    const shares = await Promise.all(parts.filter((it) => !it.hidden).map((it) => it.read()));
    return Object.assign({}, ...shares);
  });
}

export const section = (title, parts) =>
  group("fieldset", [group("div.fields", parts)], h("legend", title));

export const folded = (title, parts) =>
  group("details", [group("div.fields", parts)], h("summary", title));

/** Shows a part only while a choice has one of these values. */
export function when(choice, values, shown) {
  const update = () => {
    shown.hidden = !values.includes(choice.input.value);
    // A hidden field must not hold the form up with its own rules.
    for (const control of shown.querySelectorAll("input")) control.disabled = shown.hidden;
  };
  choice.input.addEventListener("change", update);
  update();
  return shown;
}

/** A part that is made anew for each value of a choice. `make` may give none. */
export function following(choice, make) {
  const holder = part(h("div"), null, () => holder.firstChild.read());
  const update = () => {
    holder.hidden = !fill(holder, make(choice.input.value)).firstChild;
  };
  choice.input.addEventListener("change", update);
  update();
  return holder;
}

export function wide(element) {
  element.classList.add("wide");
  return element;
}

export function textField(key, label, { hint, ...attributes } = {}) {
  const plain = { spellcheck: "false", autocapitalize: "off", autocomplete: "off" };
  const input = h("input", { type: "text", ...plain, ...attributes });
  return part(field(label, input, hint), input, () => ({ [key]: input.value.trim() || undefined }));
}

export function numberField(key, label, { hint, ...attributes } = {}) {
  const input = h("input", { type: "number", ...attributes });
  const read = () => ({ [key]: input.value === "" ? undefined : input.valueAsNumber });
  return part(field(label, input, hint), input, read);
}

/** Without a key, the choice only steers other parts. An empty value leaves the default. */
export function choiceField(key, label, choices, chosen) {
  const control = select({}, choices, chosen);
  const read = () => (key && control.value ? { [key]: control.value } : {});
  return part(field(label, control), control, read);
}

export function checkField(key, label, checked = false) {
  const box = h("input", { type: "checkbox", checked });
  return part(h("label.check", box, label), box, () => (box.checked === checked ? {} : { [key]: box.checked }));
}

/** Keys that are always sent while this part is not hidden. */
export const constant = (share) => part(h("span.visually-hidden"), null, () => share);

/** `form` is "text", "lines" or "base64". */
export function fileField(key, label, form, { hint, ...attributes } = {}) {
  const input = h("input", { type: "file", ...attributes });
  async function read() {
    const [file] = input.files;
    if (!file) return {};
    if (form === "base64") return { [key]: await readBase64(file) };
    const text = await readText(file);
    return { [key]: form === "lines" ? `${text}\n` : text };
  }
  return wide(part(field(label, input, hint), input, read));
}

/** Lines that are typed, pasted or taken from a file. */
export function linesField(key, label, hint) {
  const area = h("textarea.mono", { rows: 4, spellcheck: "false", wrap: "off" });
  const upload = fileField(key, "Or from a file", "lines");
  async function read() {
    const uploaded = await upload.read();
    if (uploaded[key] && area.value.trim()) {
      throw new Error(`${label}: give either lines or a file, not both.`);
    }
    return area.value.trim() ? { [key]: `${area.value}\n` } : uploaded;
  }
  return part(h("div.stack.wide", field(label, area, hint), upload), area, read);
}
