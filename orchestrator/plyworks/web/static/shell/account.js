// The masthead's corner that says who is signed in.

import { del } from "./api.js";
import { h } from "./dom.js";
import { forgetDrafts } from "./drafts.js";
import { here, link } from "./router.js";
import { session } from "./user.js";
import { attempt } from "./widgets.js";

const signOut = attempt(() => del("/api/session", {}).then(forgetDrafts).then(() => location.reload()));

export function accountParts() {
  const { needs_token: needsToken, admitted, user, role } = session;
  if (!needsToken || !admitted) return [];
  if (!role) {
    const href = link("/sign-in", { next: location.hash.slice(1) });
    return here().path === "/sign-in" ? [] : [h("a.button.quiet.small", { href }, "Sign in")];
  }
  return [
    user && h("span.account-name.small", { title: `Signed in as ${user}, with the role ${role}` }, user),
    user && h("span.badge", role),
    h("button.quiet.small", { onclick: signOut }, "Sign out"),
  ];
}
