// The form that submits a job. Each kind's own fields are in forms/.

import { post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { navigate, setTitle } from "../shell/router.js";
import { FORMS } from "./format.js";
import { folded, group } from "./forms/fields.js";
import { loadModel } from "./forms/model.js";
import { problemSlot } from "./live.js";

export default async function (root, { params: { kind }, query, signal }) {
  if (!Object.hasOwn(FORMS, kind)) throw new Error("There is no such kind of job.");
  const { purpose, parts } = await import(`./forms/${kind}.js`);
  const model = await loadModel(kind, "Submission");
  if (signal.aborted) return;
  model.omit("key");
  const fields = group("div.stack", [...parts(model, query), folded("More options", model.rest())]);
  const problem = problemSlot();
  const submit = h("button.primary", "Start the job");

  async function onsubmit(event) {
    event.preventDefault();
    submit.disabled = true;
    try {
      const job = await post("/api/jobs", { kind, ...(await fields.read()) }, { signal });
      navigate(`#/jobs/${job.id}`);
    } catch (error) {
      problem.show(error.message);
    } finally {
      submit.disabled = false;
    }
  }

  const tabs = Object.entries(FORMS).map(([name, label]) =>
    h("a", { href: `#/jobs/new/${name}`, "aria-current": name === kind ? "page" : null }, label),
  );
  setTitle(`New ${FORMS[kind].toLowerCase()}`);
  root.classList.add("new-job");
  fill(
    root,
    h("div.page-head", h("h1", "New job"), h("nav.kind-tabs", { "aria-label": "Kind of job" }, tabs)),
    h("form.card.stack", { onsubmit }, h("p.muted", purpose), fields, problem, h("div", submit)),
  );
}
