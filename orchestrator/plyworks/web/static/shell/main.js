// Starts the page: the navigation, the theme and the router.

import * as books from "../books/pages.js";
import * as jobs from "../jobs/pages.js";
import * as leagues from "../leagues/pages.js";
import * as play from "../play/pages.js";
import * as users from "../users/pages.js";
import { accountParts } from "./account.js";
import { post } from "./api.js";
import { explainInvalidFields } from "./complaints.js";
import { addStyles, fill, h } from "./dom.js";
import { keepFocusIn } from "./focus.js";
import { ignoreRepeats } from "./repeats.js";
import { here, navigate, replaceQuery, startRouter } from "./router.js";
import { loadSession, may, session } from "./user.js";

const HOME = { path: "/", load: () => import("./home.js") };
const SIGN_IN = { path: "/sign-in", load: () => import("./sign-in.js") };
const NOT_ALLOWED = { load: () => import("./not-allowed.js") };

const all = (name) => [play, books, leagues, users, jobs].flatMap((section) => section[name] ?? []);

function showNavigation() {
  const links = all("links").filter((it) => it.isShown?.() ?? true).sort((a, b) => a.order - b.order);
  const anchors = links.map(({ label, href }) => {
    const isCurrent = `#${here().path}/`.startsWith(`${href}/`);
    return h("a", { href, "aria-current": isCurrent ? "page" : null }, label);
  });
  fill(document.getElementById("navigation"), anchors);
  fill(account, accountParts());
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

const account = h("div.account");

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
  await loadSession();
  showNavigation();
  if (session.refused) return SIGN_IN;
  if (may(page.right)) return page;
  return session.role ? NOT_ALLOWED : SIGN_IN;
}

/** Draws the page again if the server now takes this browser for somebody else. */
async function onRefused() {
  const who = () => JSON.stringify([session.user, session.rights]);
  const before = who();
  if (!session.admitted) return;
  await loadSession().catch(() => {});
  if (who() !== before) navigate(location.hash || "#/");
}

fill(document.getElementById("switches"), account, themeSwitch());
addEventListener("refused", onRefused);
addEventListener("hashchange", showNavigation);
showNavigation();
ignoreRepeats();
explainInvalidFields();
keepFocusIn(document.getElementById("page"));
await Promise.all(all("styles").map(addStyles));
startRouter(document.getElementById("page"), [HOME, SIGN_IN, ...all("pages")], gate);
