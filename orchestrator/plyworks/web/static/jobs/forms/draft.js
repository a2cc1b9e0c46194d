// A form that keeps what has been typed into it, valid or not, until it is sent.

import { submitting } from "../../shell/complaints.js";
import { h } from "../../shell/dom.js";
import { keepDraft, recallDraft } from "../../shell/drafts.js";
import { navigate } from "../../shell/router.js";
import { notice } from "../../shell/widgets.js";
import { putFile, readBase64 } from "./files.js";

const LARGEST_FILE_BYTES = 2 ** 19; // A browser gives a tab about 5 MB.

/**
 * @typedef {{name: string, content?: string}} KeptFile
 * @typedef {{rows: Record<string, number>, values: Record<string, string | boolean | KeptFile | null>}} Draft
 */

/** @type {WeakMap<File, KeptFile>} */
const keptFiles = new WeakMap();

/**
 * @param {HTMLFormElement} form
 * @returns {any[]}
 */
const listsOf = (form) => [...form.querySelectorAll("fieldset")].filter((it) => "rows" in it);

/**
 * By names that still fit when the server has gained or lost a field.
 * @param {HTMLFormElement} form
 */
function controlsOf(form) {
  /** @type {Map<string, HTMLInputElement>} */
  const controls = new Map();
  const counts = new Map();
  for (const control of /** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("input, select, textarea"))) {
    const name = `${control.type} ${control.name || control.previousSibling?.textContent}`;
    counts.set(name, (counts.get(name) ?? 0) + 1);
    controls.set(`${name} ${counts.get(name)}`, control);
  }
  return controls;
}

/** @param {HTMLInputElement} control */
function valueOf(control) {
  if (control.type === "checkbox") return control.checked;
  if (control.type !== "file") return control.value;
  const file = control.files?.[0];
  return file ? (keptFiles.get(file) ?? { name: file.name }) : null;
}

/**
 * @param {HTMLFormElement} form
 * @returns {Draft}
 */
const draftOf = (form) => ({
  rows: Object.fromEntries(listsOf(form).map((it) => [it.name, it.rows().length])),
  values: Object.fromEntries([...controlsOf(form)].map(([name, it]) => [name, valueOf(it)])),
});

/** @param {HTMLFormElement} form */
async function readSmallFiles(form) {
  for (const file of [...controlsOf(form).values()].flatMap((it) => [...(it.files ?? [])])) {
    if (keptFiles.has(file) || file.size > LARGEST_FILE_BYTES) continue;
    keptFiles.set(file, { name: file.name, content: await readBase64(file).catch(() => undefined) });
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {Draft} draft
 * @returns {string[]} The names of the files that were too large to keep.
 */
function restore(form, { rows, values }) {
  for (const list of listsOf(form)) {
    const count = rows[list.name] ?? list.rows().length;
    if (count !== list.rows().length) list.write({ [list.name]: Array(count).fill({}) });
  }
  const lost = [];
  let controls = controlsOf(form);
  for (const [name, value] of Object.entries(values)) {
    const control = controls.get(name);
    if (!control || value === valueOf(control)) continue;
    if (typeof value === "boolean") control.checked = value;
    else if (typeof value === "string") control.value = value;
    else if (!value) control.value = "";
    else if (value.content != null) putFile(control, value.content, "base64", value.name);
    else if (value.name !== control.files?.[0]?.name) lost.push(value.name);
    if (control instanceof HTMLSelectElement) {
      control.selectedIndex = Math.max(control.selectedIndex, 0);
      control.dispatchEvent(new Event("change"));
      if (!control.closest("[data-item]")) controls = controlsOf(form); // It may have made others.
    }
    control.closest("details")?.toggleAttribute("open", true);
  }
  return lost;
}

/**
 * @param {string} selector
 * @param {object} purpose
 * @param {string} purpose.name The draft's, among a user's drafts.
 * @param {string} purpose.label The button's.
 * @param {() => Promise<unknown>} purpose.send
 * @param {unknown[]} children
 */
export function draftedForm(selector, { name, label, send }, ...children) {
  const submit = h("div", h("button.primary", { "data-takes-refusals": true }, label));
  const form = /** @type {HTMLFormElement} */ (h(selector, children, submit));
  let isSent = false;
  let note = h("div");

  function forget() {
    isSent = true;
    keepDraft(name, null);
    note.remove();
  }

  async function keep() {
    isSent = false;
    keepDraft(name, draftOf(form));
    await readSmallFiles(form);
    if (!isSent) keepDraft(name, draftOf(form));
  }

  function startAfresh() {
    forget();
    navigate(location.hash);
  }

  const draft = /** @type {Draft | undefined} */ (recallDraft(name));
  if (draft) {
    const lost = restore(form, draft);
    const text = `This is your unsent draft.${lost.length > 0 ? ` Choose ${lost.join(" and ")} again.` : ""}`;
    const afresh = h("button.small", { type: "button", onclick: startAfresh }, "Start afresh");
    form.prepend((note = notice(h("div.spread", h("span", text), afresh), lost.length > 0 ? "warn" : "accent")));
    // By then the caller has put the form in its card, which may be folded.
    queueMicrotask(() => form.closest("details")?.toggleAttribute("open", true));
  }
  form.addEventListener("submit", submitting(() => send().then(forget)));
  for (const type of ["input", "change"]) form.addEventListener(type, keep);
  form.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement && target.type === "button" && !note.contains(target)) keep();
  });
  return form;
}
