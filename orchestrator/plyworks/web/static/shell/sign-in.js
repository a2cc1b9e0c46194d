// Stands in for any page until the browser has shown a token that admits it.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { here, link, navigate, setTitle } from "./router.js";
import { forgetRefusal, session } from "./user.js";
import { field, notice } from "./widgets.js";

export default function (root, { query }) {
  const next = here().path === "/sign-in" ? link(query.get("next") || "/") : location.hash || "#/";
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("div", { hidden: true });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      await post("/api/session", { token: token.value });
      history.replaceState(null, "", next);
      location.reload();
    } catch (error) {
      fill(problem, notice(error.message, "bad")).hidden = false;
    }
  }

  function goOn() {
    forgetRefusal();
    navigate(next);
  }

  const whose = session.has_users
    ? ["Use the token that an admin gave you, or the server’s own. A link to a seat at a game needs none."]
    : [
        "Whoever runs this server has its token. A link to a seat at a game needs none.",
        "Unless the server was given one, it is in the file “token” in its data folder.",
      ];
  setTitle("Sign in");
  const form = h(
    "form.card.stack.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    session.refused && notice(`You have been signed out: ${session.refused}`, "warn"),
    whose.map((it) => h("p.muted", it)),
    field("Token", token),
    problem,
    h("button.primary", "Sign in"),
    session.public && session.refused && h("button", { type: "button", onclick: goOn }, "Go on as a visitor"),
  );
  fill(root, form);
  token.focus();
}
