// Starts a job that goes on from the one on the page.

import { post } from "../shell/api.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";
import { session } from "../shell/user.js";
import { attempt } from "../shell/widgets.js";
import { draftedForm } from "./forms/draft.js";
import { checkField, group, wide } from "./forms/fields.js";
import { loadModel } from "./forms/model.js";
import { playerList } from "./forms/players.js";

/**
 * An element that shows itself once its fields are known.
 * @param {{id: string, kind: string, guests: boolean}} job
 * @param {string[]} keys Those that this job can be extended with.
 * @param {Promise<string>} game The name of its game, which decides what a player can have.
 */
export function extendCard({ id, kind, guests }, keys, game) {
  const title = kind === "analyse" ? "Go deeper" : "Extend";
  const card = h("details.card.extension", { hidden: true }, h("summary", title));
  attempt(async () => {
    const model = await loadModel(kind, "Extension");
    if (!model) return;
    model.omit(...Object.keys(model.schema.properties).filter((it) => !keys.includes(it)));
    const sharing = wide(checkField("guests", model.about("guests").description, guests));
    sharing.hidden = guests && !session.has_users;
    const added = keys.includes("add") ? [playerList(model, "add", "More players", [], await game)] : [];
    const fields = group("div.stack", [group("div.fields", [...model.rest(), sharing], null), ...added], null);
    async function send() {
      const job = await post(`/api/jobs/${id}/extend`, await fields.read(), {});
      navigate(`#/jobs/${job.id}`);
    }
    card.append(draftedForm("form.stack", { name: `extension of ${id}`, label: "Start a new job from this one", send }, fields));
    card.hidden = false;
  })();
  return card;
}
