// The form that starts a standing book.

import { parts } from "../jobs/forms/book.js";
import { draftedForm } from "../jobs/forms/draft.js";
import { folded, group, section } from "../jobs/forms/fields.js";
import { loadModel } from "../jobs/forms/model.js";
import { post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { navigate, setTitle } from "../shell/router.js";

const PURPOSE = "It grows whenever workers are idle, up to its bounds, and takes the positions that people queue.";

/**
 * @param {HTMLElement} root
 * @param {{query: URLSearchParams, signal: AbortSignal}} visit
 */
export default async function (root, { query, signal }) {
  const model = await loadModel("book", "Keeping");
  if (signal.aborted || !model) return;
  const own = section("The book", [
    model.field("name", "Name", { hint: model.about("name").description }),
    model.field("positions", "Most positions"),
    model.field("memory_mb", "Most memory, in MB"),
  ]);
  const fields = group("div.stack", [own, ...parts(model, query, true), folded("More options", model.rest())], null);
  async function send() {
    await post("/api/books", await fields.read(), { signal });
    navigate("#/books");
  }
  setTitle("New standing book");
  root.classList.add("new-job");
  fill(
    root,
    h("div.page-head", h("h1", "New standing book")),
    draftedForm("form.card.stack", { name: location.hash, label: "Keep the book", send }, h("p.muted", PURPOSE), fields),
  );
}
