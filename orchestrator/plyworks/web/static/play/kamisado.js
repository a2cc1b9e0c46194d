// Where Kamisado games begin: the ladder, and free play.

import { artOf } from "../board/art.js";
import { counted } from "../board/notation.js";
import { get, post } from "../shell/api.js";
import { submitting } from "../shell/complaints.js";
import { fill, h } from "../shell/dom.js";
import { remembered } from "../shell/memory.js";
import { link, navigate, setTitle } from "../shell/router.js";
import { attempt, field, select } from "../shell/widgets.js";
import { duelList } from "./duel-list.js";
import { keepDuel, readKeptDuels } from "./kept-duels.js";
import { statistic } from "./parts.js";
import { kamisadoRules, sumoRules } from "./rules.js";

const { COLOURS, tower } = artOf("kamisado");

const GAMES = [
  ["ladder", "One game, ladder rules"],
  ["official", "One game, official rules"],
  ["official standard", "Standard match, to 3 points"],
  ["official long", "Long match, to 7 points"],
  ["official marathon", "Marathon match, to 15 points"],
];

export default async function (root, { signal }) {
  setTitle("Kamisado");
  const [ladder, kept] = await Promise.all([get("/api/ladder", { signal }), readKeptDuels(signal)]);
  const rules = [kamisadoRules(true), sumoRules()];
  fill(
    root,
    h("div.page-head", h("h1", "Kamisado")),
    duelList(kept),
    h("div.split", ladderCard(ladder), h("div.stack", freePlayCard(ladder.rivals), rules)),
  );
}

export async function beginDuel(path, wish, hints = false) {
  const duel = await post(path, wish);
  keepDuel(duel, { hints });
  navigate(link(`/play/${duel.id}`, { hints: hints && 1 }));
}

function ladderCard({ best, rivals }) {
  const rungs = rivals.map(({ level, name, depth, move_seconds: seconds }) =>
    h(
      "li.rung",
      { class: level <= best && "beaten" },
      tower({ seat: 2, colour: COLOURS[level % 8], rank: Math.floor((level - 1) / 3) }),
      h("b", `${level}. ${name}`, level <= best && h("span", { title: "Beaten" }, " ✓")),
      h("span.small.muted", `${counted(depth, "ply", "plies")} · ${seconds.toFixed(0)} s`),
    ),
  );
  const onclick = attempt(() => beginDuel("/api/ladder"));
  return h(
    "section.card.stack",
    h("div.spread", h("h2", "The ladder"), statistic("Best", best)),
    h(
      "p",
      "You move first. Each rival that you beat is followed by one that looks further ahead, " +
        "while your time for a move gets shorter. One loss ends the run, and leaving its page " +
        "pauses it.",
    ),
    h("button.primary.large", { onclick }, "Climb the ladder"),
    h("ol.rungs", rungs),
    h("p.small.muted", "Under each rival: how far it looks, and your time for a move."),
  );
}

function freePlayCard(rivals) {
  const levels = rivals.map(({ level, name }) => [level, `${level}. ${name}`]);
  const [level, game] = [select({}, levels, 3), select({}, GAMES)];
  const seat = select({}, [
    [1, "First"],
    [2, "Second"],
  ]);
  const [shuffled, hints] = [h("input", { type: "checkbox" }), h("input", { type: "checkbox" })];
  const choices = Object.entries({ level, game, seat, shuffled, hints });
  for (const [name, control] of choices) remembered(`free play ${name}`, control);
  const onsubmit = submitting(() => {
    const [rules, match] = game.value.split(" ");
    const wish = { level: +level.value, rules, match, seat: +seat.value };
    return beginDuel("/api/duels", { ...wish, random_setup: shuffled.checked }, hints.checked);
  });
  return h(
    "form.card.stack",
    { onsubmit },
    h("h2", "Free play"),
    h("p", "Any rival, no clock, and moves that you can take back."),
    h(
      "div.fields",
      field("Rival", level),
      field("You move", seat),
      h("div.wide", field("Game", game)),
    ),
    h("div.checks", h("label.check", hints, "Hints"), h("label.check", shuffled, "Random setup")),
    h("div.row", h("button.primary", "Start the game")),
  );
}
