// Starts the page: the navigation, the theme and the router.

import * as books from "../books/pages.js";
import * as jobs from "../jobs/pages.js";
import * as play from "../play/pages.js";
import { del, get, post } from "./api.js";
import { explainInvalidFields } from "./complaints.js";
import { addStyles, fill, h } from "./dom.js";
import { keepFocusIn } from "./focus.js";
import { ignoreRepeats } from "./repeats.js";
import { here, replaceQuery, startRouter } from "./router.js";
import { attempt } from "./widgets.js";

const HOME = { path: "/", load: () => import("./home.js") };
const SIGN_IN = { load: () => import("./sign-in.js") };

const all = (name) => [play, books, jobs].flatMap((section) => section[name] ?? []);

function showNavigation() {
  const links = all("links").sort((a, b) => a.order - b.order);
  const anchors = links.map(({ label, href }) => {
    const isCurrent = `#${here().path}/`.startsWith(`${href}/`);
    return h("a", { href, "aria-current": isCurrent ? "page" : null }, label);
  });
  fill(document.getElementById("navigation"), anchors);
}

function themeSwitch() {
  const { dataset } = document.documentElement;
  dataset.theme = localStorage.getItem("theme") ?? "";
  function onclick() {
    const systemTheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    dataset.theme = (dataset.theme || systemTheme) === "dark" ? "light" : "dark";
    localStorage.setItem("theme", dataset.theme === systemTheme ? "" : dataset.theme);
  }
  const label = "Switch between light and dark";
  return h("button.quiet", { onclick, title: label, "aria-label": label }, "◐");
}

const leave = attempt(() => del("/api/session").then(() => location.reload()));
const signOut = h("button.quiet.small", { hidden: true, onclick: leave }, "Sign out");

/** Trades the code in the address that `serve` printed for a cookie. */
async function signInByAddress() {
  const code = here().query.get("sign-in");
  if (!code) return;
  replaceQuery({});
  // A code that has expired leads to the form that asks for the token.
  await post("/api/session", { token: code }).catch(() => {});
}

async function gate(page) {
  await signInByAddress();
  if (page.open) return page;
  const session = await get("/api/session");
  signOut.hidden = !(session.needs_token && session.admitted);
  return session.admitted ? page : SIGN_IN;
}

fill(document.getElementById("switches"), signOut, themeSwitch());
addEventListener("hashchange", showNavigation);
showNavigation();
ignoreRepeats();
explainInvalidFields();
keepFocusIn(document.getElementById("page"));
await Promise.all(all("styles").map(addStyles));
startRouter(document.getElementById("page"), [HOME, ...all("pages")], gate);
