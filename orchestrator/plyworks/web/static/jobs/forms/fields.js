// Parts of a form. Each is an element whose `read()` gives its share of the specification, and
// whose `write(specification)` takes that share back, and says whether there was any.

import { FieldError } from "../../shell/complaints.js";
import { fill, h } from "../../shell/dom.js";
import { field, select } from "../../shell/widgets.js";
import { putFile, readBase64, readText } from "./files.js";

const part = (element, input, read, write) => Object.assign(element, { input, read, write });

/** A part for one key. `put` gives false for a value that it cannot hold. */
function keyed(key, element, input, read, put) {
  if (key) input.name = key;
  return part(element, input, read, (given) => given[key] != null && put(given[key]) !== false);
}

export function choose(control, value) {
  if (![...control.options].some((it) => it.value === String(value))) return false;
  control.value = value;
  return control.dispatchEvent(new Event("change"));
}

/** Parts that are hidden add nothing. */
export function group(selector, parts, heading) {
  async function read() {
    const shares = await Promise.all(parts.filter((it) => !it.hidden).map((it) => it.read()));
    return Object.assign({}, ...shares);
  }
  const write = (given) => parts.map((it) => it.write?.(given)).some(Boolean);
  return part(h(selector, heading, parts), null, read, write);
}

/** A part whose keys stand in a table of their own. */
export function nested(key, inner) {
  const { read, write } = inner;
  async function readTable() {
    const given = Object.entries(await read()).filter(([, value]) => value != null);
    return given.length > 0 ? { [key]: Object.fromEntries(given) } : {};
  }
  inner.name = key;
  return part(inner, null, readTable, (given) => write(given[key] ?? {}));
}

export const section = (title, parts) =>
  group("fieldset", [group("div.fields", parts)], h("legend", title));

export function folded(title, parts) {
  const fold = group("details", [group("div.fields", parts)], h("summary", title));
  const { write } = fold;
  return Object.assign(fold, { write: (given) => (fold.open = write(given)) });
}

/** Shows a part only while this holds of a choice, and all its earlier conditions hold too. */
export function onlyIf(choice, holds, shown) {
  shown.conditions = [...(shown.conditions ?? []), holds];
  const update = () => {
    shown.hidden = !shown.conditions.every((it) => it());
    // A hidden field must not hold the form up with its own rules.
    for (const control of shown.querySelectorAll("input")) {
      control.disabled = Boolean(control.closest("[hidden]"));
    }
  };
  (choice.input ?? choice).addEventListener("change", update, !choice.input);
  update();
  return shown;
}

/** Shows a part only while a choice has one of these values. */
export const when = (choice, values, shown) => onlyIf(choice, () => values.includes(choice.input.value), shown);

/** Like `when`, for the part that a value stands for: writing that part makes the choice. */
export function meaning(choice, value, shown) {
  const { write } = shown;
  shown.write = (given) => write(given) && choose(choice.input, value);
  return when(choice, [value], shown);
}

/** A part that is made anew for each value of a choice. `make` may give none. */
export function following(choice, make) {
  const write = (given) => holder.firstChild?.write(given);
  const holder = part(h("div"), null, () => holder.firstChild.read(), write);
  const update = () => {
    holder.hidden = !fill(holder, make(choice.input.value)).firstChild;
    holder.dispatchEvent(new Event("change"));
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
  const read = () => ({ [key]: input.value.trim() || undefined });
  return keyed(key, field(label, input, hint), input, read, (it) => (input.value = [it].flat().join(", ")));
}

export function numberField(key, label, { hint, ...attributes } = {}) {
  const input = h("input", { type: "number", ...attributes });
  const read = () => ({ [key]: input.value === "" ? undefined : input.valueAsNumber });
  return keyed(key, field(label, input, hint), input, read, (it) => (input.value = it));
}

/** Without a key, the choice only steers other parts. An empty value leaves the default. */
export function choiceField(key, label, choices, chosen) {
  const control = select({}, choices, chosen);
  const read = () => (key && control.value ? { [key]: control.value } : {});
  return keyed(key, field(label, control), control, read, (it) => choose(control, it));
}

export function checkField(key, label, checked = false) {
  const box = h("input", { type: "checkbox", checked });
  const read = () => (box.checked === checked ? {} : { [key]: box.checked });
  return keyed(key, h("label.check", box, label), box, read, (it) => (box.checked = it));
}

/** Keys that are always sent while this part is not hidden. */
export function constant(share) {
  const write = (given) => Object.entries(share).every(([key, value]) => given[key] === value);
  return part(h("span.visually-hidden"), null, () => share, write);
}

/** `form` is "text", "lines" or "base64". */
export function fileField(key, label, form, { hint, ...attributes } = {}) {
  const input = h("input", { type: "file", ...attributes });
  async function read() {
    const [file] = input.files;
    if (!file) return {};
    const text = await (form === "base64" ? readBase64 : readText)(file).catch((error) => {
      throw new FieldError(error.message, input);
    });
    return { [key]: form === "lines" ? `${text}\n` : text };
  }
  return wide(keyed(key, field(label, input, hint), input, read, (it) => putFile(input, it, form)));
}

/** Lines that are typed, pasted or taken from a file. */
export function linesField(key, label, hint) {
  const area = h("textarea.mono", { rows: 4, spellcheck: "false", wrap: "off" });
  const upload = fileField(key, `Or a file of ${label.toLowerCase()}`, "lines");
  async function read() {
    const uploaded = await upload.read();
    if (uploaded[key] && area.value.trim()) {
      throw new FieldError("Give either lines or a file, not both.", area);
    }
    return area.value.trim() ? { [key]: `${area.value}\n` } : uploaded;
  }
  // A single word, such as "random-setups", is a name and no list.
  const put = (it) => /[\n\d]/.test(it) && (area.value = [it].flat().join("\n").trimEnd());
  return keyed(key, h("div.stack.wide", field(label, area, hint), upload), area, read, put);
}
