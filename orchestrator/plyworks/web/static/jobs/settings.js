// The cluster's settings, as `plyworks config` has them.

import { ApiError, get, request } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { attempt, toast } from "../shell/widgets.js";
import { capital, counted } from "./format.js";
import { group, numberField } from "./forms/fields.js";

/**
 * @param {Record<string, number>} body
 * @returns {Promise<boolean>} False if it would delete jobs, and the reader does not agree.
 */
async function save(body) {
  try {
    await request("PATCH", "/api/settings", { body });
  } catch (error) {
    if (!(error instanceof ApiError) || error.problem.code !== "would_delete_jobs") throw error;
    const jobs = counted(error.problem.parameters.jobs, "ended job");
    if (!confirm(`This deletes ${jobs} for good, the oldest first. Go on?`)) return false;
    await request("PATCH", "/api/settings", /** @type {any} */ ({ body, query: { delete_jobs: true } }));
  }
  return true;
}

/** An element that shows itself once the settings are known. */
export function settingsCard() {
  const card = h("details.card", { hidden: true }, h("summary", "Settings"));
  attempt(async () => {
    const [values, { components }] = await Promise.all([get("/api/settings", {}), get("/openapi.json", {})]);
    const parts = Object.entries(components.schemas.Settings.properties).map(([key, about]) =>
      numberField(key, capital(key.replaceAll("_", " ")), {
        hint: `${capital(about.description)}.`,
        value: values[key],
        min: about.minimum,
        max: about.maximum,
        required: true,
      }),
    );
    const fields = group("div.fields", parts, null);
    const onsubmit = submitting(async () => {
      const changed = Object.entries(await fields.read()).filter(([key, it]) => it !== values[key]);
      const body = Object.fromEntries(changed);
      if (!(await save(body))) return;
      Object.assign(values, body);
      toast("Saved.");
    });
    card.append(h("form.stack", { onsubmit }, fields, h("div", h("button.primary", "Save"))));
    card.hidden = false;
  })();
  return card;
}
