// What this browser keeps between visits.

/**
 * @template T
 * @param {string} name
 * @param {T} otherwise
 * @returns {T}
 */
export const recall = (name, otherwise) =>
  JSON.parse(localStorage.getItem(name) ?? "null") ?? otherwise;

/**
 * @param {string} name
 * @param {unknown} value
 */
export const remember = (name, value) => localStorage.setItem(name, JSON.stringify(value));

/**
 * Gives a menu or a checkbox the choice that it last had.
 * @template {HTMLInputElement | HTMLSelectElement} T
 * @param {string} name
 * @param {T} control
 */
export function remembered(name, control) {
  const kept = recall(name, /** @type {unknown} */ (null));
  if (control instanceof HTMLInputElement) control.checked = kept === true;
  else if ([...control.options].some((it) => it.value === kept)) control.value = String(kept);
  control.addEventListener("change", () =>
    remember(name, control instanceof HTMLInputElement ? control.checked : control.value),
  );
  return control;
}
