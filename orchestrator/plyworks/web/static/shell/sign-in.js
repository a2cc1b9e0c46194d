// Stands in for any page until the browser has shown the server's token.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { setTitle } from "./router.js";
import { field, notice } from "./widgets.js";

export default function (root) {
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("div", { hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await post("/api/session", { token: token.value });
      location.reload();
    } catch (error) {
      fill(problem, notice(error.message, "bad")).hidden = false;
    }
  }

  setTitle("Sign in");
  const form = h(
    "form.card.stack.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "Whoever runs this server has its token. A link to a seat at a game needs none."),
    h("p.muted", "Unless the server was given one, it is in the file “token” in its data folder."),
    field("Token", token),
    problem,
    h("button.primary", "Sign in"),
  );
  fill(root, form);
  token.focus();
}
