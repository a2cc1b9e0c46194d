"""Writes the docs' tables of options from the jobs' models: `python -m tools.option_tables`.

A table stands between a line `<!-- table: NAME -->` and a line `<!-- end -->`.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from plyworks import kinds
from plyworks.inputs.where import Where
from plyworks.jobs.option_help import Key, keys_of
from plyworks.jobs.specification import FILLED_IN_BY_US, GameSpecification, Queueing, Specification
from plyworks.kinds.tournament.specification import (
    AdjudicationSpecification,
    Entrant,
    SprtSpecification,
    Subscription,
)
from plyworks.kinds.tuning.specification import ParameterSpecification

DOCS = Path(__file__).parents[1] / "docs"

_MARKED = re.compile(r"^(<!-- table: (.+) -->\n)(?s:.*?)^(<!-- end -->)$", re.MULTILINE)
_PLAYERS = {"engine": "engine", "ugi": "UGI", "pi2c": "PI2C"}


def tables() -> dict[str, str]:
    commands = {
        kind: _options(kinds.find(kind).specification, without=(*Where._fields, "base"))
        for kind in ("analyse", "book")
    }
    extensions = {f"extend {kind}": _options(it) for kind, it in kinds.extensions().items()}
    return {
        **commands,
        **extensions,
        "where": _options(GameSpecification, without=["game"]),
        "job": _options(Queueing),
        "tournament": _keys(kinds.find("tournament").specification),
        "parameter": _keys(ParameterSpecification),
        "player": _keys(Entrant),
        "sprt": _keys(SprtSpecification),
        "adjudication": _keys(AdjudicationSpecification),
        "subscription": _keys(Subscription),
    }


def with_current_tables(text: str) -> str:
    made = tables()
    return _MARKED.sub(lambda it: f"{it[1]}{made[it[2]]}{it[3]}", text)


def _options(model: type[Specification], without: Iterable[str] = ()) -> str:
    keys = [key for key in keys_of(model) if key.type and key.name not in without]
    return _table("Option", {f"{key.flag} {key.metavar or ''}".strip(): key for key in keys})


def _keys(model: type[Specification]) -> str:
    return _table("Key", {it.name: it for it in keys_of(model) if it.name not in FILLED_IN_BY_US})


def _table(heading: str, keys: dict[str, Key]) -> str:
    rows = [[f"`{name}`", _meaning(key), key.default] for name, key in keys.items()]
    width = 3 if any(default for *_, default in rows) else 2
    rows = [[heading, "Meaning", "Default"], ["---"] * 3, *rows]
    cells = ([cell.replace("|", "\\|") for cell in row[:width]] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n".replace("|  |", "| |") for row in cells)


def _meaning(key: Key) -> str:
    players = [_PLAYERS[it] for it in key.schema.get("x-players", "").split() if it in _PLAYERS]
    choices = ", ".join(f"`{it}`" for it in key.schema.get("enum", ()))
    parts = [players and f"({', '.join(players)})", key.text, choices and f"One of {choices}."]
    return " ".join(str(part) for part in parts if part).removesuffix(".")


if __name__ == "__main__":
    for page in DOCS.glob("*.md"):
        page.write_text(with_current_tables(page.read_text()))
