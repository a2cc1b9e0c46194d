// Builds elements. A string always becomes text, so no name can ever become markup.

const SVG = "http://www.w3.org/2000/svg";
const LIVE_PROPERTIES = ["value", "checked", "selected"];

/** h("a.button#go", {href, onclick}, "Go"). The attributes may be left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), selector, rest);

/** Replaces an element's children. Arrays are flattened, and null and booleans are left out. */
export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((it) => it != null && typeof it !== "boolean");
  element.replaceChildren(...shown);
  return element;
}

/** Links a stylesheet once, by its path under the static folder. Resolves when it applies. */
export function addStyles(path) {
  const href = new URL(`../${path}`, import.meta.url).href;
  if ([...document.querySelectorAll("link")].some((it) => it.href === href)) return null;
  return new Promise((onload) => {
    document.head.append(h("link", { rel: "stylesheet", href, onload, onerror: onload }));
  });
}

function build(create, selector, children) {
  const [tag, ...marks] = selector.split(/(?=[.#])/);
  const element = create(tag);
  for (const mark of marks) {
    if (mark[0] === "#") element.id = mark.slice(1);
    else element.classList.add(mark.slice(1));
  }
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  fill(element, children); // First, since a select takes no value before it has options.
  for (const [name, value] of Object.entries(attributes)) set(element, name, value);
  return element;
}

function set(element, name, value) {
  if (value == null) return;
  if (name.startsWith("on")) {
    if (value) element.addEventListener(name.slice(2), value);
  } else if (name === "class") {
    element.classList.add(...[value].flat().filter(Boolean).join(" ").split(" ").filter(Boolean));
  } else if (name === "dataset") {
    for (const [key, it] of Object.entries(value)) if (it != null) element.dataset[key] = it;
  } else if (name === "style") {
    for (const [key, it] of Object.entries(value)) {
      if (key.includes("-")) element.style.setProperty(key, it);
      else element.style[key] = it;
    }
  } else if (LIVE_PROPERTIES.includes(name)) {
    element[name] = value;
  } else if (typeof value === "boolean" && !name.startsWith("aria-")) {
    element.toggleAttribute(name, value);
  } else {
    element.setAttribute(name, value);
  }
}
