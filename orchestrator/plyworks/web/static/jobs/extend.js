// Starts a job that goes on from the one on the page, if its kind can.

import { post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";
import { session } from "../shell/user.js";
import { attempt } from "../shell/widgets.js";
import { checkField, group, wide } from "./forms/fields.js";
import { loadModel } from "./forms/model.js";
import { playerList } from "./forms/tournament.js";

/**
 * An element that shows itself once the kind is known to have an extension.
 * @param {{id: string, kind: string, guests: boolean}} job
 */
export function extendCard({ id, kind, guests }) {
  const title = kind === "analyse" ? "Go deeper" : "Extend";
  const card = h("details.card.extension", { hidden: true }, h("summary", title));
  attempt(async () => {
    const model = await loadModel(kind, "Extension");
    if (!model) return;
    model.omit("priority", "key", "guests");
    const sharing = wide(checkField("guests", model.about("guests").description, guests));
    sharing.hidden = guests && !session.has_users;
    const added = model.schema.properties.add ? [playerList(model, "add", "More players", [], null)] : [];
    const fields = group("div.stack", [group("div.fields", [...model.rest(), sharing], null), ...added], null);
    const onsubmit = submitting(async () => {
      const job = await post(`/api/jobs/${id}/extend`, await fields.read(), {});
      navigate(`#/jobs/${job.id}`);
    });
    const start = h("div", h("button.primary", { "data-takes-refusals": true }, "Start a new job from this one"));
    card.append(h("form.stack", { onsubmit }, fields, start));
    card.hidden = false;
  })();
  return card;
}
