"""Presents a tournament's result: standings, ratings, the crosstable, and an SPRT's verdict."""

from collections.abc import Callable, Iterator

from plyworks.kinds.tournament.games_view import Document, outcomes, warnings
from plyworks.present.blocks import (
    Block,
    Link,
    Section,
    Text,
    Tone,
    details,
    facts,
    interval_chart,
    line_chart,
    note,
    section,
    span,
    table,
)
from plyworks.present.words import counted, decimal
from plyworks.stats.pairs import elo_of

_WIDEST_CROSSTABLE = 40
_WIDEST_IN_A_TERMINAL = 12
_VERDICT_TONES: dict[str, Tone] = {"H1": "good", "H0": "bad", "inconclusive": "warn"}
_TIE_BREAK_SCORES = {"buchholz": "Buchholz", "sonneborn-berger": "SB"}


def present(result: Document) -> list[Block]:
    return [*_sections(result), *warnings(result)]


def _sections(result: Document) -> Iterator[Block]:
    yield section("Standings", _standings(result), _meaning_of_elo(result), _tie_breaks(result))
    if "sprt" not in result:  # An SPRT has one Elo, which is the first player's lead.
        yield _ratings(result)
    if "bracket" in result:
        yield _bracket(result)
    if result["games"]:
        yield crosstable_section(result)
    if result["games"] and "bracket" not in result and _has_few_rivals(result):
        yield _leads(result)
    if "worth" in result:
        yield _worth(result["worth"])
    advantage = None
    if result["games"] and "sprt" not in result:
        advantage = note(f"Moving first is worth {result['first_move_advantage']:+z.0f} Elo.")
    yield outcomes(result, advantage)
    if result.get("rounds"):
        yield _rounds(result)
    if result.get("hosts"):
        yield hosts_section(result)
    duel = result.get("head_to_head")
    remarks = [duel["note"]] if duel and duel["note"] else result["notes"]
    notes = [note(f"Note: {it}", tone="muted") for it in remarks]
    for book in result.get("books", ()):
        size = counted(book["positions"], "position")
        yield note(f"The book {book['name']} was used at version {book['version']:,}, with {size}.")
    if "sprt" in result:
        yield section("SPRT", duel and _duel(duel), *_sprt(result["sprt"]), *notes)
    elif duel:
        yield section("Head to head", _duel(duel), *notes)
    else:
        yield from notes


def _standings(result: Document) -> Block:
    lines = result["standings"]
    columns: dict[str, list[Text]] = {
        ">#": [str(it["rank"]) for it in lines],
        "Name": [it["name"] for it in lines],
        "Army": [it["army"] if it.get("army", it["name"]) != it["name"] else "" for it in lines],
        ">Elo": [figure(it["elo"], "+z.0f") for it in lines],
        ">± 95%": [figure(it["elo_95"], ".0f") for it in lines],
        ">Games": [f"{it['games']:,}" for it in lines],
        ">Points": [span(decimal(it["points"]), "strong") for it in lines],
        ">Score": [figure(it["score"], ".1%") for it in lines],
        ">Byes": [str(it.get("byes") or "") for it in lines],
        ">Forfeits": [span(str(it["forfeits"]), "bad") if it["forfeits"] else "" for it in lines],
        "Tie-break": [_tie_break(it) for it in lines],
        ">Won-drawn-lost": [f"{it['wins']}-{it['draws']}-{it['losses']}" for it in lines],
    }
    if "sprt" in result:
        del columns[">Elo"], columns[">± 95%"]
    filled = {header: cells for header, cells in columns.items() if any(cells)}
    return table(filled, zip(*filled.values(), strict=True))


def _meaning_of_elo(result: Document) -> Block | None:
    """The same games give an SPRT and a rating list different figures."""
    if "sprt" in result or not result["games"]:
        return None
    meaning = "Ratings average zero, and leave out the advantage of moving first."
    if not (duel := result.get("head_to_head")):
        return details(note(f"{meaning} Only the gap between two means anything.", tone="muted"))
    ratings = {it["name"]: it["elo"] for it in result["standings"]}
    gap = ratings[duel["name"]] - ratings[duel["opponent"]]
    return note(
        f"{meaning} They put ",
        span(duel["name"]),
        f" at {gap:+z.0f} against ",
        span(duel["opponent"]),
        f". Head to head, by the score alone as in an SPRT, it is at {duel['elo']:+z.0f}.",
        tone="muted",
    )


def _tie_break(line: Document) -> str:
    rule = line.get("tie_break") or ""
    if rule in _TIE_BREAK_SCORES:
        return f"{_TIE_BREAK_SCORES[rule]} {_tie_break_score(line, rule)}"
    return rule


def _tie_break_score(line: Document, rule: str) -> str:
    return decimal(line[rule.replace("-", "_")])


def _tie_breaks(result: Document) -> Block | None:
    if not (rules := result.get("tie_breaks")):
        return None
    order = note(f"Equal points are ordered by: {', '.join(rules)}.", tone="muted")
    scored, lines = [it for it in rules if it in _TIE_BREAK_SCORES], result["standings"]
    if not scored or not any(it.get("tie_break") for it in lines):
        return details(order)
    rows = [[it["name"], *(_tie_break_score(it, rule) for rule in scored)] for it in lines]
    return details(order, table(["Name", *(f">{it.title()}" for it in scored)], rows))


def _ratings(result: Document) -> Block:
    rated = [(it["name"], it["elo"], it["elo_95"]) for it in result["standings"]]
    rated = [it for it in rated if it[1] is not None]
    chart = interval_chart("Ratings in Elo, with 95% intervals", rated)
    waiting = note("Ratings appear with the first games.", tone="muted")
    return section("Ratings", chart if rated else waiting, detail=True)


def _bracket(result: Document) -> Block:
    """Each player has a row, so that points stay beside their name on a narrow screen."""

    def row(tie: Document, place: int) -> list[Text]:
        name, score = tie["players"][place], span("")
        if tie["games"]:
            hint, link = counted(tie["games"], "game"), Link(players=tie["players"])
            score = span(decimal(tie["points"][place]), hint=hint, link=link)
        has_won = name == tie["winner"]
        player = span(name, "strong" if has_won else None, hint=f"Seeded {tie['seeds'][place]}")
        return [player, score, tie["decided_by"] if has_won else ""]

    def stage_table(stage: Document) -> Block:
        rows = [
            ["" if place else str(number), *row(tie, place)]
            for number, tie in enumerate(stage["ties"], start=1)
            for place in range(len(tie["players"]))
        ]
        return table([">Tie", stage["name"].capitalize(), ">Points", "Wins by"], rows)

    won = (
        note(span(result["winner"], "strong"), " wins the knockout.") if result["winner"] else None
    )
    return section("Bracket", *map(stage_table, result["bracket"]), won)


def crosstable_section(result: Document) -> Section:
    is_cut = len(result["standings"]) > _WIDEST_CROSSTABLE
    extent = note(f"The best {_WIDEST_CROSSTABLE} are shown.", tone="muted") if is_cut else None
    is_detail = "bracket" in result or not _has_few_rivals(result)
    return section("Crosstable", _matrix(result, "Score", _score), extent, detail=is_detail)


def _has_few_rivals(result: Document) -> bool:
    return 2 < len(result["standings"]) <= _WIDEST_IN_A_TERMINAL


def _leads(result: Document) -> Section:
    legend = (
        "Each figure comes from two players' score against each other alone, as in an SPRT. Their "
        "ratings also weigh their other games, and leave out the advantage of moving first."
    )
    matrix = _matrix(result, "Elo", _lead)
    return section("Head to head", matrix, note(legend, tone="muted"), detail=True)


def _matrix(result: Document, what: str, cell: Callable[[Document], Text]) -> Block:
    names = [it["name"] for it in result["standings"][:_WIDEST_CROSSTABLE]]
    met = {(it["name"], it["opponent"]): it for it in result["crosstable"] if it["games"]}
    rows = [
        [str(number), name, *(cell(met[name, it]) if (name, it) in met else "-" for it in names)]
        for number, name in enumerate(names, start=1)
    ]
    return table(["> ", f"{what} against", *(f">{n + 1}" for n in range(len(names)))], rows)


def _lead(met: Document) -> Text:
    share = met["points"] / met["games"]
    return {0: "lost all", 1: "won all"}.get(share) or f"{elo_of(share):+z.0f}"


def _score(met: Document) -> Text:
    share = met["points"] / met["games"]
    hint = (
        f"{met['name']} against {met['opponent']}: {decimal(met['points'])} of {met['games']:,} "
        f"points, with {met['wins']:,} won, {met['draws']:,} drawn, {met['losses']:,} lost"
    )
    tone: Tone | None = None if share == 0.5 else "good" if share > 0.5 else "bad"
    return span(f"{share:.0%}", tone, hint=hint, link={"players": [met["name"], met["opponent"]]})


def _worth(worth: Document) -> Block:
    rows = [
        [
            f"{it['letter']} {it['name']}",
            str(it["price"]),
            _interval(it, "elo"),
            _interval(it, "played_elo"),
            f"{it['super'] or 'none'}",
            _interval(it, "fair_price", "z.1f"),
        ]
        for it in worth["pieces"]
    ]
    rows += [
        [f"Super {it['level']}", "0", _interval(it, "elo"), "", "", ""] for it in worth["supers"]
    ]
    legend = (
        f"A piece's Elo is over that of {worth['reference']}, and a Super's over none. The fair "
        "price is what the other pieces cost for as much, as played. A dash needs more games, or "
        "more varied armies."
    )
    headers = ["Piece", ">Price", ">Elo", ">As played", ">With Super", ">Fair price"]
    return section("Worth and price", table(headers, rows), note(legend, tone="muted"))


def _rounds(result: Document) -> Block:
    rows = [
        (str(it["round"]), " – ".join(names), ", ".join(it["byes"]))
        if not place
        else ("", " – ".join(names), "")
        for it in result["rounds"]
        for place, names in enumerate(it["tables"])
    ]
    return section("Rounds", table([">Round", "Pairing", "Byes"], rows), detail=True)


def hosts_section(result: Document) -> Block:
    hosts = result["hosts"]
    shares = ", ".join(f"{it['name']} {it['games']:,} at speed {it['speed']:g}" for it in hosts)
    machines = [
        (
            span(f"{it['name']} (flagged)", "bad", hint=it["flag"]) if it["flag"] else it["name"],
            decimal(it["speed"]),
            f"{it['games']:,}",
            f"{it['time_losses']:,}",
        )
        for it in hosts
    ]
    programs = [
        (name, span(version[:19], "code", hint=version), f"{games:,}")
        for name, counts in result.get("versions", {}).items()
        for version, games in counts.items()
    ]
    return section(
        "Hosts and versions" if programs else "Hosts",
        note(f"Games by host: {shares}.") if len(hosts) > 1 else None,
        *(
            note(span(name), f" has a bench of {it['nodes']:,} nodes, first given on {it['host']}.")
            for name, it in result.get("benches", {}).items()
        ),
        details(
            table(["Host", ">Speed", ">Games", ">Lost on time"], machines),
            table(["Bot", "Version", ">Games"], programs) if programs else None,
        ),
    )


def _duel(duel: Document) -> Block:
    return note(
        span(duel["name"]),
        " against ",
        span(duel["opponent"]),
        f": {duel['elo']:+z.1f} ± {duel['elo_95']:.1f} Elo, likelihood of superiority "
        f"{duel['los']:.1%}, pairs {','.join(map(str, duel['pairs']))}.",
    )


def _sprt(test: Document) -> list[Block]:
    verdict = note(
        f"SPRT: {test['verdict'] or 'running'}, with LLR {test['llr']:z.2f} "
        f"({test['lower']:.2f}, {test['upper']:.2f}) after {counted(test['pairs'], 'pair')}. "
        f"{test['explanation']}",
        tone=_VERDICT_TONES.get(test["verdict"]),
    )
    course = {"LLR": [(0, 0), *test["trace"], (test["pairs"], test["llr"])]}
    bounds = {"H1": test["upper"], "H0": test["lower"]}
    figures = facts(
        ("H0 and H1, in Elo", f"{test['elo0']:g} and {test['elo1']:g}"),
        ("Pairs with 0, ½, 1, 1½ and 2 points", ", ".join(map(str, test["counts"]))),
    )
    return [verdict, details(line_chart("Log-likelihood ratio", "pairs", course, bounds), figures)]


def figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _interval(line: Document, key: str, form: str = "+z.0f") -> str:
    if line[key] is None:
        return "-"
    margin = line[f"{key}_95"]
    return f"{line[key]:{form}} ± {margin:{form.lstrip('+')}}" if margin else "0"
