// Stands in for a page that the user's role may not use.

import { fill, h } from "./dom.js";
import { setTitle } from "./router.js";
import { session } from "./user.js";

/** @param {HTMLElement} root */
export default function (root) {
  setTitle("Not for your role");
  const card = h(
    "section.card.stack.sign-in",
    h("h1", "Not for your role"),
    h("p.muted", `You are signed in as ${session.user}, a ${session.role}. An admin can change your role.`),
    h("a", { href: "#/jobs" }, "See the jobs"),
  );
  fill(root, card);
}
