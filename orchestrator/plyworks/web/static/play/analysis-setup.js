// The form that puts another position or game on the analysis board.

import { analysisLink } from "../board/viewer.js";
import { h } from "../shell/dom.js";
import { gameNamed, games } from "../shell/games.js";
import { navigate } from "../shell/router.js";
import { attempt, field, select } from "../shell/widgets.js";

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

  const onsubmit = attempt((event) => {
    event.preventDefault();
    const [placed, played] = [position.value.trim(), moves.value.trim()];
    const variant = {
      game: game.name,
      rules: game.rule_sets.length > 0 && rules.value.trim(),
      armies: Boolean(game.example_armies) && !placed && armies.value,
      roster: game.takes_roster && roster.value.trim(),
    };
    navigate(analysisLink({ ...variant, position: placed, moves: played }));
  });
  return h(
    "form.stack",
    { onsubmit },
    game.rule_sets.length > 0 && field("Rules", rules),
    game.example_armies && field("Armies", armies, "One for each seat. A position takes their place."),
    field("Position", position),
    field("Moves", moves),
    game.takes_roster && field("Roster", roster, "The text of a roster’s TOML file."),
    h("div.row", h("button.primary", "Show it")),
  );
}
