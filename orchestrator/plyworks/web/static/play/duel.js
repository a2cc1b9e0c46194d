// Kamisado against the engine: one rung of the ladder, or free play.

import { Board } from "../board/board.js";
import { showMoves } from "../board/move-list.js";
import { counted, valueWords } from "../board/notation.js";
import { analysisLink } from "../board/viewer.js";
import { fill, h } from "../shell/dom.js";
import { replaceQuery, setTitle } from "../shell/router.js";
import { attempt } from "../shell/widgets.js";
import { Clock } from "./clock.js";
import { beginDuel } from "./kamisado.js";
import { LiveGame } from "./live.js";
import { appraise, carefulButton, latestOnly, moveForm, statistic } from "./parts.js";

const HINT_SECONDS = 8;

export default async function (root, { params, query, signal }) {
  const clock = new Clock(signal, 5);
  const path = `/api/duels/${params.id}`;
  const live = new LiveGame(path, { signal, clocks: [clock], draw, setClocks });
  const play = (move) => live.act("moves", { move, ply: live.game.moves.length });
  const board = new Board(play);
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
    checked: query.has("hints"),
    onchange: toggleHints,
  });
  const hintSwitch = h("label.check", hints, "Hints");
  const takeBack = h("button", { onclick: () => live.act("take-back") }, "Take back");
  const resign = carefulButton("Resign", () => live.act("resign"));
  const typing = moveForm(play, "d1d4");
  const nextHint = latestOnly(signal);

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
    const last = duel.moves.findLast((move) => move !== "pass");
    const view = duel.winner ? { ...duel.board, forced: null, seat: null } : duel.board;
    board.show(view, { last, players, values, bottom: duel.seat, canMove: duel.turn === "you" });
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
    const isFree = duel.mode === "free";
    const isChoosing = duel.turn === "you" && !duel.board.outcome;
    setTitle(isFree ? `Kamisado with ${duel.rival.name}` : `Ladder, rival ${duel.rival.level}`);
    drawBoard(duel);
    fill(status, duel.note ?? duel.status).dataset.turn = duel.turn ?? "over";
    fill(heading, headingOf(duel));
    fill(verdict, verdictOf(duel, live, play)).hidden = !verdict.firstChild;
    verdict.querySelector(".primary")?.focus({ preventScroll: true });
    const items = duel.log.map(({ move, seat, words }) => ({ move, seat, title: words }));
    showMoves(moves, items, items.length);
    const explained = duel.log.map(
      ({ note }, ply) => note && h("li", h("b", `${ply + 1}. `), note),
    );
    fill(notes, explained.filter(Boolean).slice(-3).reverse()).hidden = !notes.firstChild;
    takeBack.hidden = !isFree;
    takeBack.disabled = !duel.can_take_back;
    hintSwitch.hidden = !isFree || duel.is_over;
    resign.hidden = typing.hidden = duel.winner != null;
    advice.hidden = !(isFree && hints.checked && isChoosing);
    const hintSignal = nextHint();
    fill(advice, "Looking for a hint…");
    if (!advice.hidden) showHints(duel, hintSignal);
  }

  await live.start();
  localStorage.setItem("duel", params.id);
  const controls = h("div.row", takeBack, resign, hintSwitch);
  const record = h("section.card.stack", h("h3", "Moves"), moves, notes, typing, controls);
  fill(
    root,
    live.trouble,
    h(
      "div.playing",
      h("div.board-column", board.element),
      h("div.stack.panel", status, advice, verdict, h("section.card", heading), record),
    ),
  );
}

function hintWords(best) {
  const words = `${best.move} (${valueWords(best)})`;
  const lead = best.proved === "loss" ? `Best play beats you now. Try ${words}.` : `Try ${words}.`;
  return `${lead} On the board, W is a win and L a loss, in that many plies.`;
}

function headingOf({ mode, rival, score, best, rules, match, seat }) {
  const titled = (title, text) => h("div", h("h2", title), h("p.small.muted", text));
  if (mode === "ladder") {
    const figures = h("div.row", statistic("Score", score), statistic("Best", best));
    return [titled("The ladder", `Rival ${rival.level}: ${rival.name}`), figures];
  }
  if (!match) return titled("Free play", `Against ${rival.name}, under the ${rules} rules`);
  const [yours, theirs] = [match.points[seat - 1], match.points[2 - seat]];
  return [
    titled(`Round ${match.round}`, `A match to ${counted(match.target, "point")}`),
    h("div.row", statistic("You", yours), statistic(rival.name, theirs)),
  ];
}

/** What has been decided, and what can be done next. */
function verdictOf(duel, live, play) {
  const { rival, next_rival: next, winner, seat } = duel;
  const card = (tone, title, text, ...actions) =>
    h(
      "section.card.stack.verdict",
      { class: tone },
      h("h2", title),
      text && h("p", text),
      h("div.row", actions),
    );
  const button = (label, onclick) => h("button.primary", { onclick }, label);

  if (duel.match?.awaits_refill && duel.turn === "you") {
    const text = "Both sides set their towers up again from the side that you choose.";
    const refills = ["left", "right"].map((it) => button(`Refill from the ${it}`, () => play(it)));
    return card("good", "You win the round", text, refills);
  }
  if (!winner) return null;
  const where = { game: "kamisado", rules: duel.rules, position: duel.start, moves: duel.moves };
  const href = analysisLink(where, { review: true, side: seat });
  const review =
    duel.moves.length > 0 &&
    h("a.button", { href, class: winner !== seat && "primary" }, "Review the game");
  if (duel.mode === "free") {
    const again = h("a.button", { href: "#/play" }, "New game");
    return card(
      winner === seat ? "good" : "bad",
      winner === seat ? "You win" : `${rival.name} wins`,
      null,
      review,
      again,
    );
  }
  if (winner === seat) {
    const text =
      `Next is ${next.name}, which looks ${next.depth} plies ahead. ` +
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
  return card("bad", "The run is over", `You beat ${counted(duel.score, "rival")}.`, review, again);
}
