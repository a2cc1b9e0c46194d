// The form that submits a job. Each kind's own fields are in forms/.

import { post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { navigate, replaceQuery, setTitle } from "../shell/router.js";
import { FORMS, kindName } from "./format.js";
import { draftedForm } from "./forms/draft.js";
import { refill } from "./forms/earlier.js";
import { folded, group } from "./forms/fields.js";
import { loadModel, otherKinds } from "./forms/model.js";

export default async function (root, { params: { kind }, query, signal }) {
  const kinds = [...Object.keys(FORMS), ...(await otherKinds())];
  if (!kinds.includes(kind)) throw new Error("There is no such kind of job.");
  const { purpose, parts } = await import(`./forms/${Object.hasOwn(FORMS, kind) ? kind : "other"}.js`);
  const model = await loadModel(kind, "Submission");
  if (signal.aborted) return;
  model.omit("key");
  const fields = group("div.stack", [...parts(model, query), folded("More options", model.rest())]);
  const again = query.get("again");
  const lost = again && (await refill(fields, again));
  if (signal.aborted) return;

  async function send() {
    const job = await post("/api/jobs", { kind, ...(await fields.read()) }, { signal });
    replaceQuery({ again: job.id }); // So that Back finds the form as it was sent.
    navigate(`#/jobs/${job.id}`);
  }

  const tabs = kinds.map((name) =>
    h("a", { href: `#/jobs/new/${name}`, "aria-current": name === kind ? "page" : null }, kindName(name)),
  );
  setTitle(`New ${kindName(kind).toLowerCase()}`);
  root.classList.add("new-job");
  fill(
    root,
    h("div.page-head", h("h1", "New job"), h("nav.kind-tabs", { "aria-label": "Kind of job" }, tabs)),
    draftedForm("form.card.stack", { name: location.hash, label: "Start the job", send }, purpose && h("p.muted", purpose), lost, fields),
  );
}
