// Kamisado against the engine: one rung of the ladder, or free play.

import { Board } from "../board/board.js";
import { showMoves } from "../board/move-list.js";
import { counted, valueWords } from "../board/notation.js";
import { analysisLink } from "../board/viewer.js";
import { ApiError } from "../shell/api.js";
import { fill, h } from "../shell/dom.js";
import { giveFocus } from "../shell/focus.js";
import { replaceQuery, setTitle } from "../shell/router.js";
import { attempt } from "../shell/widgets.js";
import { Clock } from "./clock.js";
import { beginDuel } from "./kamisado.js";
import { keepDuel, keptDuel } from "./kept-duels.js";
import { pauseOnLeaving } from "./ladder-pause.js";
import { LiveGame } from "./live.js";
import { lastRoundPoints, ownFirst, roundsTable, scoreWords } from "./match-score.js";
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
    h("section.card.stack"),
    h("div"),
    h("ul.notes"),
    h("p.small.advice"),
  ];
  const moves = h("div.move-list");
  const kept = keptDuel(params.id);
  const hints = h("input", {
    type: "checkbox",
    checked: query.has("hints") || Boolean(kept?.hints),
    onchange: toggleHints,
  });
  const hintSwitch = h("label.check", hints, "Hints");
  const takeBack = h("button", { onclick: goBack }, "Take back");
  const aids = h("div.row", takeBack, hintSwitch);
  const resign = carefulButton("Resign", () => live.act("resign"));
  const typing = moveForm(play, "d1d4");
  const nextHint = latestOnly(signal);
  let roundSeen = kept?.roundSeen ?? null;

  /** The rival refills at once, so the round that it won stays until the person has looked. */
  const lostRound = ({ match, turn }) => turn === "you" && match?.round !== roundSeen && match?.last_round;

  // A refill has no primary button: it cannot be undone, so no key that is still down may choose it.
  const focusVerdict = () => giveFocus(verdict.querySelector(".primary") ?? verdict.firstChild);

  function nextRound() {
    roundSeen = live.game.match.round;
    draw(live.game);
  }

  function goBack() {
    bringIntoView(root);
    live.act("take-back");
  }

  function toggleHints() {
    replaceQuery({ hints: hints.checked && 1 });
    draw(live.game);
    bringIntoView(root);
  }

  function setClocks({ seconds_left: left, is_paused: isPaused, forfeit, rival }) {
    clock.set(left ?? (forfeit === "time" ? 0 : rival.move_seconds), left != null && !isPaused);
  }

  function drawBoard(duel, values) {
    const you = { name: "You", extra: duel.mode === "ladder" && clock.element };
    const { name, level, depth } = duel.rival;
    const rival = { name, detail: `Level ${level}, looks ${counted(depth, "ply", "plies")} ahead` };
    const players = duel.seat === 1 ? [you, rival] : [rival, you];
    const held = lostRound(duel);
    const last = duel.moves.slice(0, held ? -1 : undefined).findLast((move) => move !== "pass");
    const still = { ...duel.board, forced: null, seat: null };
    // A pause is not time to think, so it shows no towers.
    if (duel.is_paused) return board.show({ ...still, pieces: [] }, { players, bottom: duel.seat });
    const view = duel.winner ? still : held || duel.board;
    const canMove = duel.turn === "you" && !held;
    board.show(view, { last, players, values, bottom: duel.seat, canMove });
  }

  const showHints = attempt(async (duel, hintSignal) => {
    const where = { game: "kamisado", rules: duel.rules, position: duel.board.position };
    const onValues = ({ moves: values, value }) => {
      drawBoard(duel, values);
      if (value) fill(advice, hintWords(value));
    };
    const giveUp = (why) =>
      fill(advice, `${why}. `, h("button.small", { onclick: () => draw(live.game) }, "Try again"));
    try {
      const last = await appraise(where, HINT_SECONDS, hintSignal, onValues, (note) => fill(advice, note));
      if (!last.value) giveUp("No hint was found in time");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!hintSignal.aborted) giveUp(`No hint. ${error.message}`);
    }
  });

  function draw(duel) {
    if (duel.match?.round < roundSeen) roundSeen = null; // A take-back has reopened that round.
    const isFree = duel.mode === "free";
    const isChoosing = duel.turn === "you" && !duel.board.outcome && !lostRound(duel);
    const hadVerdict = !verdict.hidden;
    keepDuel(duel, { hints: hints.checked, roundSeen });
    setTitle(isFree ? `Kamisado with ${duel.rival.name}` : `Ladder, rival ${duel.rival.level}`);
    drawBoard(duel);
    fill(status, duel.note ?? duel.status).dataset.turn = duel.turn ?? "over";
    fill(heading, h("div.spread", headingOf(duel, Boolean(lostRound(duel)))), roundsTable(duel));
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
    aids.hidden = !isFree;
    takeBack.disabled = !duel.can_take_back;
    hintSwitch.hidden = duel.is_over;
    resign.hidden = duel.winner != null;
    typing.hidden = resign.hidden || duel.is_paused || Boolean(lostRound(duel));
    advice.hidden = !(isFree && hints.checked && isChoosing);
    const hintSignal = nextHint();
    fill(advice, "Looking for a hint…");
    if (!advice.hidden) showHints(duel, hintSignal);
    if (decided || hadVerdict) bringIntoView(root);
  }

  pauseOnLeaving(live, signal);
  await live.start();
  const rules = [live.game.match && sumoRules(true), kamisadoRules()];
  const record = h("section.card.stack", h("h3", "Moves"), moves, notes, typing, h("div.row", resign));
  fill(
    root,
    live.trouble,
    h(
      "div.playing",
      h("div.board-column", board.element),
      h("div.stack.panel", status, verdict, aids, advice, heading, record, rules),
    ),
  );
  moves.scrollTop = moves.scrollHeight;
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
  const [yours, theirs] = ownFirst(match, seat);
  return [
    titled(`Round ${match.round - isHeld}`, `A match to ${counted(match.target, "point")}`),
    h("div.row", statistic("You", yours), statistic(rival.name, theirs)),
  ];
}

const card = (tone, title, text, ...actions) =>
  h("section.card.stack.verdict", { class: tone }, h("h2", title), h("p", text), h("div.row", actions));

const button = (label, onclick) => h("button.primary", { onclick }, label);

function lostRoundCard(duel, onNext) {
  const { note: why, move: side } = duel.log.at(-1);
  const title = `${duel.rival.name} wins the round: ${lastRoundPoints(duel)}`;
  const text = `${why} Its winning tower gains a tooth, and it refills from the ${side}.`;
  return card("bad", title, `${text} ${scoreWords(duel)}.`, button("Next round", onNext));
}

function finalWords(duel) {
  const { rival, winner, seat, match, forfeit, status } = duel;
  const title = winner === seat ? "You win" : `${rival.name} wins`;
  if (!match) return [title, status];
  const scored = forfeit ? "" : ` That scores ${lastRoundPoints(duel)}.`;
  return [`${title} the match`, `${status}${scored} ${scoreWords(duel)}.`];
}

/** What has been decided, and what can be done next. */
function verdictOf(duel, live, play) {
  const { rival, next_rival: next, winner, seat } = duel;
  if (duel.is_paused) {
    const text = "The clock stopped when you left this page. The towers return when you resume.";
    return card(null, "The run is paused", text, button("Resume", () => live.act("resume")));
  }
  if (duel.match?.awaits_refill && duel.turn === "you") {
    const title = `You win the round: ${lastRoundPoints(duel)}`;
    const text =
      `${duel.ending} Your winning tower gains a tooth. ${scoreWords(duel)}. ` +
      "Choose both sides’ new home rows.";
    return card("good", title, text, refillButtons(duel.match.refills, seat, play));
  }
  if (!winner) return null;
  const where = { game: "kamisado", rules: duel.rules, position: duel.start, moves: duel.moves };
  where.match = duel.match?.length;
  where.forfeits = duel.forfeit ? [{ ply: duel.moves.length, seat, reason: duel.forfeit }] : [];
  const players = [1, 2].map((it) => ({ name: it === seat ? "You" : rival.name }));
  const href = analysisLink(where, { review: true, side: seat, players });
  const review =
    duel.moves.length > 0 &&
    h("a.button", { href, class: winner !== seat && "primary" }, "Review the game");
  if (duel.mode === "free") {
    const again = h("a.button", { href: "#/play" }, "New game");
    return card(winner === seat ? "good" : "bad", ...finalWords(duel), review, again);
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
