// A tournament: standings, ratings, the crosstable, an SPRT's course, and the games.

import { h } from "../../shell/dom.js";
import { notice, table } from "../../shell/widgets.js";
import { card, figures, number, percent, signed } from "../format.js";
import { slot } from "../live.js";
import { bracketCard } from "./bracket.js";
import { colourOf, dot, ratingPlot, sprtPlot } from "./charts.js";
import { gameBrowser, outcomeCard, warnings } from "./games.js";
import { provenanceCard } from "./provenance.js";
import { worthCard } from "./worth.js";

const LARGEST_CROSSTABLE = 40;
const VERDICTS = {
  H1: ["H1 accepted", "good"],
  H0: ["H0 accepted", "bad"],
  inconclusive: ["Inconclusive", "warn"],
};

export default function (context) {
  const games = gameBrowser(context);
  const tables = slot("div.stack", (result) => {
    // By name, so that a player keeps its colour as the order changes.
    const names = result.standings.map((it) => it.name).sort();
    const colours = new Map(names.map((name, index) => [name, colourOf(index)]));
    const ratings = card(
      "Ratings",
      ratingPlot(result.standings, colours),
      h("p.small.muted", ["Elo, with 95% intervals.", ...(result.notes ?? [])].join(" ")),
    );
    // An SPRT has one answer, on its own card.
    const standings = card("Standings", standingsTable(result.standings, colours, !result.sprt));
    return [
      warnings(result),
      result.sprt && sprtCard(result.sprt, result.head_to_head),
      result.bracket && bracketCard(result),
      result.sprt ? standings : h("div.split.tall", standings, ratings),
      h("div.split.tall", crosstableCard(result, games.narrow), outcomeCard(result)),
      result.worth && worthCard(result.worth),
      result.rounds?.length > 0 && roundsCard(result.rounds),
      provenanceCard(result),
    ];
  });

  function show(result) {
    tables.show(result);
    games.show(result);
  }
  return Object.assign(h("div.stack", tables, games), { show });
}

const rating = ({ elo, elo_95: margin }) =>
  elo == null ? "–" : [signed(elo), margin != null && h("span.muted", ` ± ${number(margin, 0)}`)];

function standingsTable(standings, colours, isRated) {
  const rows = standings.map((it, index) => [
    it.rank ?? index + 1,
    h(
      "span.name",
      dot(colours.get(it.name)),
      it.name,
      it.tie_break && [" ", h("span.badge", { title: "The tie-break that placed it" }, it.tie_break)],
      it.forfeits > 0 && [" ", h("span.badge.bad", `${it.forfeits} forfeited`)],
    ),
    ...(isRated ? [rating(it)] : []),
    h("strong", number(it.points, 2)),
    number(it.games),
    `${it.wins}–${it.draws}–${it.losses}`,
  ]);
  const headers = ["#", "Player", ...(isRated ? [">Elo"] : []), ">Points", ">Games", ">W–D–L"];
  return h("div.standings", table(headers, rows));
}

function crosstableCard({ standings, crosstable }, onChoose) {
  const names = standings.slice(0, LARGEST_CROSSTABLE).map((it) => it.name);
  const met = new Map(crosstable.map((it) => [JSON.stringify([it.name, it.opponent]), it]));
  const cell = (name, opponent) => {
    const it = met.get(JSON.stringify([name, opponent]));
    if (!it?.games) return h("td", { class: name === opponent && "self" });
    const lead = it.points / it.games - 0.5;
    const tint = `var(--${lead > 0 ? "green" : "red"}) ${Math.round(Math.abs(lead) * 80)}%`;
    const title = `${name} against ${opponent}: ${it.wins} won, ${it.draws} drawn, ${it.losses} lost`;
    const score = [number(it.points), h("span.small", `/${number(it.games)}`)];
    return h(
      "td",
      { style: { background: `color-mix(in srgb, ${tint}, transparent)` } },
      h("button.as-link", { title, onclick: () => onChoose(name, opponent) }, score),
    );
  };
  const head = h("tr", h("th"), names.map((title, index) => h("th", { title }, index + 1)));
  const rows = names.map((name, index) =>
    h(
      "tr",
      h("th", { scope: "row" }, h("span.name", h("span.muted", `${index + 1} `), name)),
      names.map((opponent) => cell(name, opponent)),
    ),
  );
  const extent = names.length < standings.length ? ` The best ${names.length} are shown.` : "";
  return card(
    "Crosstable",
    h("div.scroll", h("table.crosstable", h("thead", head), h("tbody", rows))),
    h("p.small.muted", `Each row's points against each column. Choose one for its games.${extent}`),
  );
}

function sprtCard(sprt, headToHead) {
  const [verdict, tone] = VERDICTS[sprt.verdict] ?? ["Undecided", "accent"];
  return card(
    ["SPRT ", h("span.badge", { class: tone }, verdict)],
    figures(
      ["LLR", signed(sprt.llr, 2)],
      ["Pairs", number(sprt.pairs)],
      ["H0 and H1, in Elo", `${number(sprt.elo0)} and ${number(sprt.elo1)}`],
      [`Elo of ${headToHead?.name} over ${headToHead?.opponent}`, headToHead?.elo != null && rating(headToHead)],
      ["Chance of being stronger", headToHead?.los != null && percent(headToHead.los)],
    ),
    sprtPlot(sprt),
    h("p.small.muted", `The LLR by pairs played. Pairs with 0, ½, 1, 1½ and 2 points: ${sprt.counts.join(", ")}.`),
    headToHead?.note && h("p.small.muted", headToHead.note),
    sprt.explanation && notice(sprt.explanation, tone),
  );
}

function roundsCard(rounds) {
  const rows = rounds.map(({ round, tables, byes }) => [
    round,
    tables.map((names) => h("div.name", names.join(" – "))),
    byes.join(", "),
  ]);
  return card("Rounds", h("div.long", table(["Round", "Pairings", "Byes"], rows)));
}
