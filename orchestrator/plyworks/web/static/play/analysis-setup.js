// The form that puts another position or game on the analysis board.

import { analysisLink, recordOf } from "../board/viewer.js";
import { post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { h } from "../shell/dom.js";
import { gameNamed, games } from "../shell/games.js";
import { navigate } from "../shell/router.js";
import { field, select } from "../shell/widgets.js";
import { suggestions } from "../shell/suggestions.js";

/**
 * Its `follow(moves)` keeps the field of moves as the board has them, until that is typed in. Those
 * moves belong to the board's own start, so they leave the field when another is entered.
 */
export function setupForm(where) {
  const game = gameNamed(where.game) ?? games[0];
  const text = (tag, value, placeholder) =>
    h(tag, { value: value ?? "", placeholder, spellcheck: "false" });
  const rules = game.takes_other_rules
    ? text("input", where.rules, game.rule_sets[0])
    : select({}, game.rule_sets, where.rules);
  const armies = text("input", where.armies, game.example_armies);
  const position = text("input.mono", where.position, "The start");
  const moves = text("textarea.mono", where.moves, game.example_moves);
  const roster = text("textarea.mono", where.roster, "The default roster");
  for (const [name, it] of Object.entries({ rules, armies, position, moves, roster })) it.name = name;

  const onsubmit = submitting(async () => {
    const [placed, played] = [position.value.trim(), moves.value.trim()];
    const wanted = {
      game: game.name,
      rules: (game.rule_sets.length > 0 && rules.value.trim()) || undefined,
      armies: (!placed && (armies.value.trim() || game.example_armies)) || undefined,
      roster: (game.takes_roster && roster.value.trim()) || undefined,
      position: placed || undefined,
      moves: played,
    };
    await post("/api/positions", recordOf(wanted)).catch((error) => {
      // Other rules or pieces keep the board's moves only if they allow them.
      if (!(followed && played && error.status === 422)) throw error;
      wanted.moves = "";
      return post("/api/positions", recordOf(wanted));
    });
    navigate(analysisLink(wanted));
  });
  let [followed, isTyped] = [null, false];
  const startText = () => position.value.trim() || armies.value.trim();
  const ownStart = startText();
  function follow(played) {
    followed = isTyped ? null : played;
    if (followed) moves.value = startText() === ownStart ? played.join(" ") : "";
  }
  moves.addEventListener("input", () => ((isTyped = true), follow(null)));
  for (const it of [position, armies]) it.addEventListener("input", () => follow(followed));
  const form = h(
    "form.stack",
    { onsubmit },
    game.rule_sets.length > 0 && field("Rules", rules),
    game.takes_other_rules && suggestions(rules, game.rule_sets),
    game.example_armies && field("Armies", armies, "One for each seat. A position takes their place."),
    field("Position", position),
    field("Moves", moves),
    game.takes_roster && field("Roster", roster, "The text of a roster’s TOML file."),
    h("div.row", h("button.primary", "Show it")),
  );
  return Object.assign(form, { follow });
}
