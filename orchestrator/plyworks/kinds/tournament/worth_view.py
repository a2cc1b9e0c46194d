"""The worth of pieces and Supers, beside their prices."""

from typing import Any

from rich.console import RenderableType

from plyworks.terminal.tables import table


def worth_view(worth: dict[str, Any]) -> list[RenderableType]:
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
    return [
        table(["Piece", ">Price", ">Elo", ">As played", ">With Super", ">Fair price"], rows),
        "",
        f"A piece's Elo is over that of {worth['reference']}, and a Super's over none. The fair "
        "price is what the other pieces cost for as much, as played. A dash needs more games, or "
        "more varied armies.",
        "",
    ]


def _interval(line: dict[str, Any], key: str, form: str = "+z.0f") -> str:
    if line[key] is None:
        return "-"
    margin = line[f"{key}_95"]
    return f"{line[key]:{form}} ± {margin:{form.lstrip('+')}}" if margin else "0"
