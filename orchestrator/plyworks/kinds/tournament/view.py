"""A tournament's result: standings, the crosstable, and an SPRT's verdict."""

from typing import Any

from rich.console import RenderableType
from rich.table import Table

from plyworks.kinds.tournament.games_view import endings_summary, warnings_view
from plyworks.kinds.tournament.worth_view import worth_view
from plyworks.terminal.tables import counted, table

_WIDEST_CROSSTABLE = 12


def view(result: dict[str, Any]) -> list[RenderableType]:
    parts: list[RenderableType] = [_standings(result), ""]
    if "bracket" in result:
        parts += [_bracket(result), ""]
        parts += [f"{result['winner']} wins the knockout."] if result["winner"] else []
    elif result["games"] and 2 < len(result["standings"]) <= _WIDEST_CROSSTABLE:
        parts += [_crosstable(result), ""]
    parts += worth_view(result["worth"]) if "worth" in result else []
    parts.append(endings_summary(result))
    if result["games"] and "sprt" not in result:
        parts.append(f"Moving first is worth {result['first_move_advantage']:+z.0f} Elo.")
    if len(hosts := result.get("hosts", ())) > 1:
        shares = (f"{it['name']} {it['games']:,} at speed {it['speed']:g}" for it in hosts)
        parts.append(f"Games by host: {', '.join(shares)}.")
    notes = result["notes"]
    if duel := result.get("head_to_head"):
        parts.append(
            f"{duel['name']} against {duel['opponent']}: {duel['elo']:+z.1f} ± "
            f"{duel['elo_95']:.1f} Elo, likelihood of superiority {duel['los']:.1%}, "
            f"pairs {','.join(map(str, duel['pairs']))}."
        )
        notes = [duel["note"]] if duel["note"] else notes
    if test := result.get("sprt"):
        parts.append(
            f"SPRT: {test['verdict'] or 'running'}, with LLR {test['llr']:z.2f} "
            f"({test['lower']:.2f}, {test['upper']:.2f}) after {counted(test['pairs'], 'pair')}. "
            f"{test['explanation']}"
        )
    return [*parts, *(f"Note: {note}" for note in notes), *warnings_view(result)]


def _standings(result: dict[str, Any]) -> Table:
    lines = result["standings"]
    columns: dict[str, list[str]] = {
        ">#": [str(it["rank"]) for it in lines],
        "Name": [it["name"] for it in lines],
        "Army": [it["army"] if it.get("army", it["name"]) != it["name"] else "" for it in lines],
        ">Elo": [_figure(it["elo"], "+z.0f") for it in lines],
        ">± 95%": [_figure(it["elo_95"], ".0f") for it in lines],
        ">Games": [f"{it['games']:,}" for it in lines],
        ">Points": [_points(it["points"]) for it in lines],
        ">Score": [_figure(it["score"], ".1%") for it in lines],
        ">Byes": [str(it.get("byes") or "") for it in lines],
        ">Forfeits": [str(it["forfeits"] or "") for it in lines],
        "Tie-break": [_tie_break(it) for it in lines],
        ">Won-drawn-lost": [f"{it['wins']}-{it['draws']}-{it['losses']}" for it in lines],
    }
    if "sprt" in result:  # Its one Elo is the first player's lead.
        del columns[">Elo"], columns[">± 95%"]
    filled = {header: cells for header, cells in columns.items() if any(cells)}
    return table(list(filled), zip(*filled.values(), strict=True))


def _tie_break(line: dict[str, Any]) -> str:
    rule = line.get("tie_break") or ""
    if rule in ("sonneborn-berger", "buchholz"):
        return f"{'SB' if rule[0] == 's' else 'Buchholz'} {_points(line[rule.replace('-', '_')])}"
    return rule


def _bracket(result: dict[str, Any]) -> Table:
    rows = [
        [
            "" if place else stage["name"].capitalize(),
            " – ".join(tie["players"]),
            "–".join(map(_points, tie["points"])) if tie["games"] else "",
            tie["winner"] or "",
            tie["decided_by"] or "",
        ]
        for stage in result["bracket"]
        for place, tie in enumerate(stage["ties"])
    ]
    return table(["Round", "Tie", ">Points", "Winner", "By"], rows)


def _crosstable(result: dict[str, Any]) -> Table:
    names = [line["name"] for line in result["standings"]]
    met = {(it["name"], it["opponent"]): it["points"] / it["games"] for it in result["crosstable"]}
    rows = [
        [str(number), name, *(_figure(met.get((name, rival)), ".0%") for rival in names)]
        for number, name in enumerate(names, start=1)
    ]
    return table(["> ", "Score against", *(f">{n + 1}" for n in range(len(names)))], rows)


def _figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def _points(points: float) -> str:
    return f"{points:,.2f}".rstrip("0").rstrip(".")
