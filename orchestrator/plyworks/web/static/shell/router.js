// Shows the page that the URL's fragment names. A fragment never reaches a server or its logs.

import { queryText } from "./api.js";
import { fill, h } from "./dom.js";
import { notice } from "./widgets.js";

export const link = (path, query) => `#${path}${queryText(query)}`;

export function navigate(href) {
  if (location.hash === href) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = href;
}

/** Changes the URL's query, and leaves the page as it is. */
export function replaceQuery(query) {
  history.replaceState(null, "", link(here().path, query));
}

export function setTitle(title) {
  document.title = title ? `${title} · Plyworks` : "Plyworks";
}

export function here() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/);
  return { path: path.replace(/\/$/, "") || "/", query: new URLSearchParams(query) };
}

/** `gate(page)` gives the page to show in its place, such as the one that asks for the token. */
export function startRouter(outlet, pages, gate) {
  let visit = new AbortController();

  async function show() {
    visit.abort();
    visit = new AbortController();
    const { signal } = visit;
    const { path, query } = here();
    const root = h("div.stack");
    fill(outlet, root);
    setTitle();
    scrollTo(0, 0);
    try {
      const page = pages.find((it) => match(it.path, path));
      if (!page) throw new Error("There is no such page.");
      const module = await (await gate(page)).load();
      if (signal.aborted) return;
      await module.default(root, { params: match(page.path, path), query, signal });
    } catch (error) {
      if (signal.aborted) return;
      // A browser does not ask twice for a module that it failed to fetch, until it reloads.
      const retry = error.mayPass ? show : error instanceof TypeError && (() => location.reload());
      const again = retry && h("button", { onclick: retry }, "Try again");
      const back = h("a", { href: "#/" }, "Back to the start");
      fill(root, notice(error.message, "bad"), h("div.row", again, back));
      if (error instanceof TypeError || error instanceof ReferenceError) throw error;
    }
  }

  addEventListener("hashchange", show);
  show();
}

function match(pattern, path) {
  const [wanted, given] = [pattern.split("/"), path.split("/")];
  const fits = (part, i) => part.startsWith(":") || part === given[i];
  if (wanted.length !== given.length || !wanted.every(fits)) return null;
  const named = wanted.map((part, i) => part.startsWith(":") && [part.slice(1), given[i]]);
  return Object.fromEntries(named.filter(Boolean));
}
