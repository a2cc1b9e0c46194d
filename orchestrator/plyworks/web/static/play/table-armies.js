// Before play: each player picks a colour and an army, and then gives out its Supers.

import { artOf, paintOf, seatMark } from "../board/art.js";
import { fill, h } from "../shell/dom.js";
import { attempt, notice } from "../shell/widgets.js";
import { carefulButton } from "./parts.js";
import { patternPicture } from "./patterns.js";
import { movementSentence, rosterGuide } from "./piece-guide.js";
import { specDescentRules } from "./rules.js";

const { figure } = artOf("specdescent");

const LONG_WORD = /\S{11}/; // It would be broken in a third of a phone's width.

const readArmy = (army) =>
  [...(army ?? "").matchAll(/([A-Z])(\d?)/g)].map(([, letter, level]) => ({
    letter,
    level: +level,
  }));

const writeArmy = (pieces) => pieces.map(({ letter, level }) => letter + (level || "")).join("");

export function armiesScene(table, you, { live, countdown }) {
  const text =
    `Take exactly ${table.army_size} pieces that cost ${table.army_price} at most. ` +
    "If the time runs out, your last full army stands, or one is picked for you.";
  const frame = sceneFrame("Choose your army", text, table, you, live, countdown);
  if (!you) return frame;
  const kinds = Object.fromEntries(table.roster.map((it) => [it.letter, it]));
  const cheapest = Math.min(...table.roster.map((it) => it.price));
  const hasLongNames = table.roster.some((it) => LONG_WORD.test(it.name));
  let army = readArmy(you.army);
  const [slots, price] = [h("div.slots"), h("div.price", { role: "status" })];
  const send = (ready) => live.act("army", { army: writeArmy(army), ready });
  const confirm = h("button.primary", { "data-focus-home": true, onclick: () => send(true) });
  const swatches = table.colours.map((colour) =>
    h(
      "button.swatch",
      { dataset: { paint: colour }, onclick: () => live.act("colour", { colour }) },
      seatMark(you.seat),
      colour,
    ),
  );
  const offers = table.roster.map((kind) =>
    h(
      "button.offer",
      {
        "aria-label": `Add a ${kind.name}, price ${kind.price}`,
        title: movementSentence(kind, 0),
        "data-focus-home": true,
        onclick: () => add(kind),
      },
      figure({ ...kind, seat: you.seat }, you.seat === 2),
      patternPicture(kind.moves),
      h("span.offer-name", h("b", kind.name), h("span.badge", kind.price)),
    ),
  );

  function add({ letter }) {
    change(() => army.push({ letter }));
    if (army.length === table.army_size) send(false);
  }

  /** A full army may be locked in at any moment, so it changes only once the server has agreed. */
  async function putBack(piece) {
    const rest = () => army.filter((it) => it !== piece);
    if (army.length === table.army_size) await live.send("army", { army: writeArmy(rest()), ready: false });
    change(() => (army = rest()));
  }

  function change(action) {
    action();
    const me = live.game.players[you.seat - 1];
    // A ready seat shows the army that the server holds, though another tab may have chosen it.
    if (me.is_ready && me.army !== writeArmy(army)) army = readArmy(me.army);
    const spent = army.reduce((sum, { letter }) => sum + kinds[letter].price, 0);
    const stillNeeded = table.army_size - army.length;
    const affordable = table.army_price - spent - cheapest * (stillNeeded - 1);
    offers.forEach(
      (it, index) => (it.disabled = !stillNeeded || table.roster[index].price > affordable),
    );
    fill(
      slots,
      Array.from({ length: table.army_size }, (_, index) => slot(index)),
    );
    fill(
      price,
      h("b", `Price ${spent} of ${table.army_price}`),
      h("progress", { max: table.army_price, value: spent }),
    );
    confirm.disabled = stillNeeded > 0 || me.is_ready;
    fill(confirm, me.is_ready ? "Waiting for the others" : "Take this army");
  }

  function slot(index) {
    const kind = kinds[army[index]?.letter];
    if (!kind) return h("span.army-slot");
    const label = `Put the ${kind.name} back`;
    const onclick = attempt(() => putBack(army[index]));
    return h(
      "button.army-slot",
      { "aria-label": label, title: label, onclick },
      figure({ ...kind, seat: you.seat }, you.seat === 2),
    );
  }

  fill(
    frame.body,
    swatches.length > 0 && h("div.row", { role: "group", "aria-label": "Your colour" }, swatches),
    h("div.offers", { class: hasLongNames && "long-names", "data-repeats": true }, offers),
    h("div.spread.next-step", slots, price, confirm),
  );

  function update(latest, me) {
    frame.update(latest, me);
    swatches.forEach((swatch, index) => {
      const owner = latest.players.find((it) => it.colour === table.colours[index]);
      swatch.disabled = Boolean(owner) && !owner.is_you;
      swatch.title = swatch.disabled ? `Taken by ${owner.name}` : "";
      swatch.firstChild.replaceWith(seatMark(owner?.seat ?? you.seat));
      swatch.setAttribute("aria-pressed", Boolean(owner?.is_you));
    });
    change(() => {});
  }

  return { element: frame.element, update };
}

export function supersScene(table, you, { live, countdown }) {
  const uses =
    table.seats === 2 ? "Each can be played once." : "You can play two Supers in the game.";
  const text = `A Super is a special move that a piece carries: one piece of each type at most. ${uses}`;
  const frame = sceneFrame("Give out your Supers", text, table, you, live, countdown);
  if (!you) return frame;
  const army = readArmy(you.army).map((piece) => ({
    ...table.roster.find((it) => it.letter === piece.letter),
    ...piece,
  }));
  let unanswered = 0;

  async function send(ready) {
    unanswered++;
    await live.act("supers", { army: writeArmy(army), ready });
    unanswered--;
    redraw();
  }

  function give(piece, level) {
    for (const other of army) if (level && other.letter === piece.letter) other.level = 0;
    piece.level = level;
  }

  const rows = army.map((piece) => {
    const choices = [[], ...piece.supers].map((steps, level) => {
      const label = level ? `Super ${level}` : "None";
      const onclick = () => (give(piece, level), send(false));
      return h(
        "button.level",
        {
          "aria-label": `${piece.name}: ${label}`,
          title: level ? movementSentence(piece, level) : null,
          "data-focus-home": true,
          onclick,
        },
        patternPicture(steps),
        label,
      );
    });
    const portrait = h("div.portrait");
    return { piece, portrait, choices, element: h("div.supers", portrait, choices) };
  });

  /** Shows what the server holds, since that is what the game would begin with. */
  function redraw() {
    const held = readArmy(live.game.players[you.seat - 1].army);
    for (const [index, { piece, portrait, choices }] of rows.entries()) {
      const given = held[index].level;
      if (!unanswered) piece.level = given;
      fill(
        portrait,
        figure({ ...piece, level: given, seat: you.seat }, you.seat === 2),
        h("b.small", piece.name),
      );
      choices.forEach((choice, level) =>
        choice.setAttribute("aria-pressed", given === level),
      );
    }
  }

  function giveStrongest() {
    for (const piece of army) give(piece, piece.supers.length);
    send(false);
  }

  const confirm = h("button.primary", { onclick: () => send(true) });
  const actions = h(
    "div.spread.next-step",
    h("button", { onclick: giveStrongest }, "Give the strongest"),
    confirm,
  );
  fill(
    frame.body,
    you.is_army_dealt && notice("The time ran out, so this army was picked for you.", "warn"),
    rows.map((it) => it.element),
    actions,
  );

  function update(latest, me) {
    frame.update(latest, me);
    fill(confirm, me.is_ready ? "Waiting for the others" : "Ready").disabled = me.is_ready;
    redraw();
  }

  return { element: frame.element, update };
}

function sceneFrame(title, text, { roster }, you, live, countdown) {
  const [body, players] = [h("div.stack"), h("ul.tables")];
  const resign = you && carefulButton("Resign", () => live.act("resign"));
  const heading = h(
    "div.spread.phase-head",
    h("h1", you ? title : "The players are choosing"),
    countdown.element,
  );
  const main = h("section.card.stack.unpainted", heading, you && h("p.muted", text), body);
  const side = h("section.card.stack", h("h2", "Seats"), players, resign && h("div.row", resign));

  function update(table, me) {
    // With three seats, a seat's usual colour may go to a rival, so it has none until it chooses.
    const paint = (seat) => (table.seats === 2 ? paintOf(seat) : table.players[seat - 1].colour);
    const rows = table.players.map(
      ({ seat, name, is_you: isYou, is_ready: isReady, has_left: hasLeft }) =>
        h(
          "li",
          { dataset: { paint: paint(seat) } },
          seatMark(seat),
          h("div.who", h("bdi", name), h("span.small.muted", `Seat ${seat}`, isYou && " · you")),
          h(
            "span.badge",
            { class: isReady && !hasLeft && "good" },
            hasLeft ? "resigned" : isReady ? "ready" : "choosing",
          ),
        ),
    );
    fill(players, rows);
    if (!me) return;
    main.dataset.paint = paint(me.seat) ?? "";
    body.hidden = resign.hidden = me.has_left;
  }

  const help = h("div.stack", rosterGuide(roster), specDescentRules(true));
  return { element: h("div.choosing", main, side, help), body, update };
}
