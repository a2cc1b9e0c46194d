// Where Kamisado games begin: the ladder, and free play.

import { artOf } from "../board/art.js";
import { counted } from "../board/notation.js";
import { get, post } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { navigate, setTitle } from "../shell/router.js";
import { attempt, field, select } from "../shell/widgets.js";
import { statistic } from "./parts.js";

const { COLOURS, tower } = artOf("kamisado");

const GAMES = [
  ["ladder", "One game, ladder rules"],
  ["official", "One game, official rules"],
  ["official standard", "Standard match, to 3 points"],
  ["official long", "Long match, to 7 points"],
  ["official marathon", "Marathon match, to 15 points"],
];

const RULES = [
  "Get any one of your towers to the far row, and you win.",
  "A tower moves straight or diagonally forward, any distance, over empty squares.",
  "You must move your tower of the colour of the square that your rival just landed on.",
  "A blocked tower passes, and the colour under it says which tower moves next.",
  "When the passes make a deadlock, whoever passed first loses. Under the official rules it is " +
    "whoever made the last real move.",
];

export default async function (root, { signal }) {
  setTitle("Kamisado");
  const [ladder, unfinished] = await Promise.all([
    get("/api/ladder", { signal }),
    lastDuel(signal),
  ]);
  fill(
    root,
    h("div.page-head", h("h1", "Kamisado"), unfinished && resumeLink(unfinished)),
    h("div.split", ladderCard(ladder), h("div.stack", freePlayCard(ladder.rivals), rulesCard())),
  );
}

export async function beginDuel(path, wish, query = "") {
  navigate(`#/play/${(await post(path, wish)).id}${query}`);
}

async function lastDuel(signal) {
  const id = localStorage.getItem("duel");
  const duel = id && (await get(`/api/duels/${id}`, { signal }).catch(() => null));
  return duel && !duel.is_over ? duel : null;
}

function resumeLink({ id, mode, rival }) {
  const what = mode === "ladder" ? "your ladder run" : `your game with ${rival.name}`;
  return h("a.button", { href: `#/play/${id}` }, `Continue ${what}`);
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
        "while your time for a move gets shorter. One loss ends the run.",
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
  const onsubmit = attempt((event) => {
    event.preventDefault();
    const [rules, match] = game.value.split(" ");
    const wish = { level: +level.value, rules, match, seat: +seat.value };
    const query = hints.checked ? "?hints=1" : "";
    return beginDuel("/api/duels", { ...wish, random_setup: shuffled.checked }, query);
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

const rulesCard = () =>
  h(
    "section.card.stack",
    h("h2", "How to play"),
    h(
      "ul.rules",
      RULES.map((it) => h("li", it)),
    ),
  );
