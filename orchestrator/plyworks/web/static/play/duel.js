// Kamisado against the engine: one rung of the ladder, or free play.

import { Board } from "../board/board.js";
import { showMoves } from "../board/move-list.js";
import { counted, valueWords } from "../board/notation.js";
import { analysisLink } from "../board/viewer.js";
import { fill, h } from "../shell/dom.js";
import { giveFocus } from "../shell/focus.js";
import { replaceQuery, setTitle } from "../shell/router.js";
import { attempt } from "../shell/widgets.js";
import { Clock } from "./clock.js";
import { beginDuel } from "./kamisado.js";
import { hadHints, keepDuel } from "./kept-duels.js";
import { LiveGame } from "./live.js";
import { appraise, carefulButton, latestOnly, moveForm, statistic } from "./parts.js";
import { refillButtons } from "./refills.js";
import { kamisadoRules, sumoRules } from "./rules.js";
import { bringIntoView, keepInView } from "./small-screens.js";

const HINT_SECONDS = 8;

export default async function (root, { params, query, signal }) {
  const clock = new Clock(signal, 5);
  const path = `/api/duels/${params.id}`;
  const live = new LiveGame(path, { signal, clocks: [clock], draw, setClocks });
  const play = (move) => live.send("moves", { move, ply: live.game.moves.length });
  const board = new Board(attempt(play));
  board.squares.toggleAttribute("data-focus-home", true);
  const status = h("p.status", { role: "status" });
  const [heading, verdict, notes, advice] = [
    h("div.spread"),
    h("div"),
    h("ul.notes"),
    h("p.small"),
  ];
  const moves = h("div.move-list");
  const hints = h("input", {
    type: "checkbox",
    checked: query.has("hints") || hadHints(params.id),
    onchange: toggleHints,
  });
  const hintSwitch = h("label.check", hints, "Hints");
  const takeBack = h("button", { onclick: () => live.act("take-back") }, "Take back");
  const resign = carefulButton("Resign", () => live.act("resign"));
  const typing = moveForm(play, "d1d4");
  const nextHint = latestOnly(signal);
  let roundSeen = null;

  /** The rival refills at once, so the round that it won stays until the person has looked. */
  const lostRound = ({ match, turn }) => turn === "you" && match?.round !== roundSeen && match?.last_round;

  // A refill has no primary button: it cannot be undone, so no key that is still down may choose it.
  const focusVerdict = () => giveFocus(verdict.querySelector(".primary") ?? verdict.firstChild);

  function nextRound() {
    roundSeen = live.game.match.round;
    draw(live.game);
  }

  function toggleHints() {
    replaceQuery({ hints: hints.checked && 1 });
    draw(live.game);
  }

  function setClocks({ seconds_left: left, forfeit, rival }) {
    clock.set(left ?? (forfeit === "time" ? 0 : rival.move_seconds), left != null);
  }

  function drawBoard(duel, values) {
    const you = { name: "You", extra: duel.mode === "ladder" && clock.element };
    const { name, level, depth } = duel.rival;
    const rival = { name, detail: `Level ${level}, looks ${counted(depth, "ply", "plies")} ahead` };
    const players = duel.seat === 1 ? [you, rival] : [rival, you];
    const held = lostRound(duel);
    const last = duel.moves.slice(0, held ? -1 : undefined).findLast((move) => move !== "pass");
    const view = duel.winner ? { ...duel.board, forced: null, seat: null } : held || duel.board;
    const canMove = duel.turn === "you" && !held;
    board.show(view, { last, players, values, bottom: duel.seat, canMove });
  }

  const showHints = attempt((duel, hintSignal) => {
    const where = { game: "kamisado", rules: duel.rules, position: duel.board.position };
    const onValues = ({ moves: values, value }) => {
      drawBoard(duel, values);
      if (value) fill(advice, hintWords(value));
    };
    return appraise(where, HINT_SECONDS, hintSignal, onValues, (note) => fill(advice, note));
  });

  function draw(duel) {
    if (duel.match?.round < roundSeen) roundSeen = null; // A take-back has reopened that round.
    const isFree = duel.mode === "free";
    const isChoosing = duel.turn === "you" && !duel.board.outcome && !lostRound(duel);
    const hadVerdict = !verdict.hidden;
    keepDuel(duel, hints.checked);
    setTitle(isFree ? `Kamisado with ${duel.rival.name}` : `Ladder, rival ${duel.rival.level}`);
    drawBoard(duel);
    fill(status, duel.note ?? duel.status).dataset.turn = duel.turn ?? "over";
    fill(heading, headingOf(duel, Boolean(lostRound(duel))));
    const decided = lostRound(duel) ? lostRoundCard(duel, nextRound) : verdictOf(duel, live, attempt(play));
    fill(verdict, decided).hidden = !decided;
    status.classList.toggle("visually-hidden", Boolean(decided));
    focusVerdict();
    const items = duel.log.map(({ move, seat, words }) => ({ move, seat, title: words }));
    showMoves(moves, items, items.length);
    const explained = duel.log.map(
      ({ note }, ply) => note && h("li", h("b", `${ply + 1}. `), note),
    );
    fill(notes, explained.filter(Boolean).slice(-3).reverse()).hidden = !notes.firstChild;
    takeBack.hidden = !isFree;
    takeBack.disabled = !duel.can_take_back;
    hintSwitch.hidden = !isFree || duel.is_over;
    resign.hidden = duel.winner != null;
    typing.hidden = resign.hidden || Boolean(lostRound(duel));
    advice.hidden = !(isFree && hints.checked && isChoosing);
    const hintSignal = nextHint();
    fill(advice, "Looking for a hint…");
    if (!advice.hidden) showHints(duel, hintSignal);
    if (decided || hadVerdict) bringIntoView(root);
  }

  await live.start();
  const rules = [live.game.match && sumoRules(true), kamisadoRules()];
  const controls = h("div.row", takeBack, resign, hintSwitch);
  const record = h("section.card.stack", h("h3", "Moves"), moves, notes, typing, controls);
  fill(
    root,
    live.trouble,
    h(
      "div.playing",
      h("div.board-column", board.element),
      h("div.stack.panel", status, advice, verdict, h("section.card", heading), record, rules),
    ),
  );
  focusVerdict();
  keepInView(root, signal);
}

function hintWords(best) {
  const words = `${best.move} (${valueWords(best)})`;
  const lead = best.proved === "loss" ? `Best play beats you now. Try ${words}.` : `Try ${words}.`;
  return `${lead} On the board, W is a win and L a loss, in that many plies.`;
}

function headingOf({ mode, rival, score, best, rules, match, seat }, isHeld) {
  const titled = (title, text) => h("div", h("h2", title), h("p.small.muted", text));
  if (mode === "ladder") {
    const figures = h("div.row", statistic("Score", score), statistic("Best", best));
    return [titled("The ladder", `Rival ${rival.level}: ${rival.name}`), figures];
  }
  if (!match) return titled("Free play", `Against ${rival.name}, under the ${rules} rules`);
  const [yours, theirs] = [match.points[seat - 1], match.points[2 - seat]];
  return [
    titled(`Round ${match.round - isHeld}`, `A match to ${counted(match.target, "point")}`),
    h("div.row", statistic("You", yours), statistic(rival.name, theirs)),
  ];
}

const card = (tone, title, text, ...actions) =>
  h("section.card.stack.verdict", { class: tone }, h("h2", title), h("p", text), h("div.row", actions));

const button = (label, onclick) => h("button.primary", { onclick }, label);

function lostRoundCard({ rival, log }, onNext) {
  const { note: why, move: side } = log.at(-1);
  const text = `${why} Its winning tower gains a tooth, and it refills from the ${side}.`;
  return card("bad", `${rival.name} wins the round`, text, button("Next round", onNext));
}

/** What has been decided, and what can be done next. */
function verdictOf(duel, live, play) {
  const { rival, next_rival: next, winner, seat } = duel;
  if (duel.match?.awaits_refill && duel.turn === "you") {
    const text = `${duel.ending} Your winning tower gains a tooth. Choose both sides’ new home rows.`;
    return card("good", "You win the round", text, refillButtons(duel.match.refills, seat, play));
  }
  if (!winner) return null;
  const where = { game: "kamisado", rules: duel.rules, position: duel.start, moves: duel.moves };
  const players = [1, 2].map((it) => ({ name: it === seat ? "You" : rival.name }));
  const href = analysisLink(where, { review: true, side: seat, players });
  const review =
    duel.moves.length > 0 &&
    h("a.button", { href, class: winner !== seat && "primary" }, "Review the game");
  if (duel.mode === "free") {
    const again = h("a.button", { href: "#/play" }, "New game");
    return card(
      winner === seat ? "good" : "bad",
      winner === seat ? "You win" : `${rival.name} wins`,
      duel.status,
      review,
      again,
    );
  }
  if (winner === seat) {
    const text =
      `${duel.status} Next is ${next.name}, which looks ${next.depth} plies ahead. ` +
      `You get ${next.move_seconds.toFixed(1)} seconds for each move.`;
    return card(
      "good",
      `You beat ${rival.name}`,
      text,
      button("Next rival", () => live.act("next")),
      review,
    );
  }
  const again = h("button", { onclick: attempt(() => beginDuel("/api/ladder")) }, "Climb again");
  const text = `${duel.status} You beat ${counted(duel.score, "rival")}.`;
  return card("bad", "The run is over", text, review, again);
}
