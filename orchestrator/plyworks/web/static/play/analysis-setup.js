// The form that puts another position or game on the analysis board.

import { analysisLink } from "../board/viewer.js";
import { h } from "../shell/dom.js";
import { navigate } from "../shell/router.js";
import { attempt, field, select } from "../shell/widgets.js";

export const EXAMPLE_ARMIES = "R2RN1/M3NS3";

export function setupForm(where) {
  const isKamisado = where.game !== "specdescent";
  const text = (tag, value, placeholder) =>
    h(tag, { value: value ?? "", placeholder, spellcheck: "false" });
  const rules = select({}, ["ladder", "official"], where.rules);
  const armies = text("input", where.armies, EXAMPLE_ARMIES);
  const position = text("input.mono", where.position, "The start");
  const moves = text("textarea.mono", where.moves, isKamisado ? "d1d5 a8a6" : "R2@d4 M3@f6");
  const roster = text("textarea.mono", where.roster, "The default roster");

  const onsubmit = attempt((event) => {
    event.preventDefault();
    const [placed, played] = [position.value.trim(), moves.value.trim()];
    const variant = isKamisado
      ? { game: "kamisado", rules: rules.value }
      : { game: "specdescent", armies: !placed && armies.value, roster: roster.value.trim() };
    navigate(analysisLink({ ...variant, position: placed, moves: played }));
  });
  return h(
    "form.stack",
    { onsubmit },
    isKamisado
      ? field("Rules", rules)
      : field("Armies", armies, "Two or three. A position takes their place."),
    field("Position", position),
    field("Moves", moves),
    !isKamisado && field("Roster", roster, "The text of a roster’s TOML file."),
    h("div.row", h("button.primary", "Show it")),
  );
}
