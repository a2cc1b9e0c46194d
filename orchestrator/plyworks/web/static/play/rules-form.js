// Choosing the rules on the analysis board, which for OpenSpiel is choosing the game.

import { analysisLink } from "../board/viewer.js";
import { post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";
import { suggestions } from "../shell/suggestions.js";

/**
 * For a game whose rules are typed. It opens the start under them.
 * @param {{name: string, rule_sets: string[]}} game
 * @param {string} current
 */
export function rulesForm({ name, rule_sets: sets }, current) {
  // It starts empty, since a browser suggests only what matches the text so far.
  const input = h("input", {
    "aria-label": "Other rules",
    placeholder: `Rules other than ${current}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    required: true,
    "data-takes-refusals": true,
  });
  const onsubmit = submitting(async () => {
    const { rules } = await post("/api/positions", { game: name, rules: input.value });
    navigate(analysisLink({ game: name, rules }));
  });
  const row = h("div.move-form", input, h("button", "Open"));
  return h("form.stack", { onsubmit }, row, suggestions(input, sets));
}
