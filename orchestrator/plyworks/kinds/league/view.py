"""Presents a league, the list of leagues, and the result of a league's job."""

import json
from collections.abc import Iterator, Sequence
from datetime import datetime

from plyworks.kinds.tournament.games_view import Document, outcomes, warnings
from plyworks.kinds.tournament.view import crosstable_section, figure, hosts_section
from plyworks.present.blocks import (
    Block,
    Text,
    details,
    line_chart,
    note,
    section,
    span,
    table,
)
from plyworks.present.words import counted

_LIMITS = {"clock": "{}", "time": "{:g} s", "depth": "depth {}", "nodes": "{:,} nodes"}
_MOST_NAMED_DOTS = 8  # A chart has no more colours.
_UNITS = (("days", 86_400), ("hours", 3_600), ("minutes", 60), ("seconds", 1))


def present_league(league: Document) -> list[Block]:
    lines, meetings = league["standings"], [crosstable_section(league)] if league["games"] else []
    options = {"seats": league["seats"]} | league["terms"]
    terms = [f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in options.items()]
    size = f"{counted(league['entrants'], 'entrant')} and {counted(league['games'], 'game')}"
    return [
        section(
            "Standings",
            note(f"The league {league['name']} plays {_game(league)}, and has {size}."),
            *_standings(league),
            details(note(f"Its terms: {', '.join(terms)}.", tone="muted")),
        ),
        *_remarks(league),
        section("Elo over time", _history(lines), detail=True),
        *(section(it["title"], *it["blocks"], detail=True) for it in meetings),
    ]


def present(result: Document) -> list[Block]:
    if not result["standings"]:
        return [note(f"The job is not in the league {result['league']}."), *warnings(result)]
    blocks: list[Block] = [section(f"League {result['league']}", *_standings(result))]
    if result["games"]:
        blocks += [section("Opponents", _opponents(result)), outcomes(result)]
    if result.get("hosts"):
        blocks.append(hosts_section(result))
    return [*blocks, *_remarks(result)]


def leagues_table(leagues: Sequence[Document]) -> Block:
    rows = [
        [
            it["name"],
            _game(it),
            it["anchor"],
            f"{it['entrants']:,}",
            f"{it['games']:,}",
            it["owner"],
            " ".join(it["open_jobs"]),
        ]
        for it in leagues
    ]
    return table(["League", "Game", "Anchor", ">Entrants", ">Games", "Owner", "Open jobs"], rows)


def games_table(games: Sequence[Document]) -> Block:
    rows = [
        [
            it["job"],
            str(it["index"]),
            " – ".join(it["players"]),
            it["players"][it["winner"] - 1] if it["winner"] else "drawn",
            it["reason"],
            str(len(it["moves"])),
        ]
        for it in games
    ]
    return table(["Job", ">Game", "Players", "Winner", "Ending", ">Plies"], rows)


def _game(league: Document) -> str:
    return f"{league['game']} ({league['rules']})" if league.get("rules") else str(league["game"])


def _standings(document: Document) -> Iterator[Block]:
    lines, anchor = document["standings"], document["anchor"]

    def status(line: Document) -> Text:
        words = ["anchor"] * (line["name"] == anchor) + [line["state"]] * (line["state"] != "rated")
        if line["note"] and not words:
            return span("imprecise", "warn", hint=line["note"])
        is_linked = line["state"] in ("being rated", "unrated")
        return span(", ".join(words), link={"job": line["job"]}) if is_linked else ", ".join(words)

    columns: dict[str, list[Text]] = {
        ">#": ["-" if it["elo"] is None else str(it["rank"]) for it in lines],
        "Name": [span(it["name"], link={"players": [it["name"]]}) for it in lines],
        ">Elo": [
            span(figure(it["elo"], "+z.0f" if it["elo"] else "z.0f"), "strong") for it in lines
        ],
        ">± 95%": [figure(it["elo_95"], ".0f") for it in lines],
        ">± anchor": [figure(it["anchor_95"], ".0f") for it in lines],
        ">Games": [f"{it['games']:,}" for it in lines],
        ">Score": [figure(it["score"], ".1%") for it in lines],
        "Status": [status(it) for it in lines],
        "Army": [it["army"] if it.get("army", it["name"]) != it["name"] else "" for it in lines],
        "Build": [_build(it["player"]) for it in lines],
        "Added": [it["added"][:10] for it in lines],
    }
    filled = {header: cells for header, cells in columns.items() if any(cells)}
    yield table(filled, zip(*filled.values(), strict=True))
    yield note(
        "± 95% is the error against an entrant's neighbours on the list, and ± anchor against ",
        span(anchor),
        ", which is at 0.",
        tone="muted",
    )


def _build(player: Document) -> str:
    version = player.get("version", "").removeprefix("sha256:")[:10] or player.get("bot")
    weights = [f"weights {player['weights'][:8]}"] if "weights" in player else []
    limits = [form.format(player[key]) for key, form in _LIMITS.items() if key in player]
    return ", ".join([version or player["type"], *weights, *limits])


def _history(lines: Sequence[Document]) -> Block:
    """Each entrant stands at the time at which it joined, with its rating of today."""
    rated = [it for it in lines if it["elo"] is not None]
    rated.sort(key=lambda it: (it["added"], it["anchor_95"]))  # The anchor comes first.
    times = [datetime.fromisoformat(it["added"]) for it in rated]
    ages = [(it - times[0]).total_seconds() for it in times]
    unit, length = next((it for it in _UNITS if ages[-1] >= 2 * it[1]), _UNITS[-1])
    dots = [(age / length, it["elo"], it["anchor_95"]) for age, it in zip(ages, rated, strict=True)]
    series: dict[str, Sequence[Sequence[float]]]
    if len(rated) <= _MOST_NAMED_DOTS:
        series = {it["name"]: [dot] for it, dot in zip(rated, dots, strict=True)}
    else:
        best = [(x, max(it[1] for it in dots if it[0] <= x)) for x, _, _ in dots]
        series = {"Entrants": dots, "Best so far": best}
    title = "Elo against the anchor, by when each joined"
    return line_chart(title, f"{unit} since {rated[0]['added'][:10]}", series)


def _opponents(result: Document) -> Block:
    rows: list[list[Text]] = [
        [
            it["name"],
            span(it["opponent"], link={"players": [it["name"], it["opponent"]]}),
            f"{it['games']:,}",
            f"{it['points'] / it['games']:.1%}",
            f"{it['wins']}-{it['draws']}-{it['losses']}",
        ]
        for it in result["crosstable"]
        if it["name"] in result["rated"]
    ]
    return table(["Entrant", "Opponent", ">Games", ">Score", ">Won-drawn-lost"], rows)


def _remarks(document: Document) -> list[Block]:
    return [*(note(f"Note: {it}", tone="muted") for it in document["notes"]), *warnings(document)]
