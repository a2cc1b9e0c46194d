"""The reference values in tests/data, and what a right answer to one looks like."""

import json
from pathlib import Path

from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

DATA = Path(__file__).parent.parent / "data"


def cases(name):
    return [json.loads(line) for line in (DATA / f"{name}.jsonl").read_text().splitlines()]


def value_of(valued):
    """A solved position or move in the reference's form: +n wins in n plies, -n loses in n."""
    return valued["plies"] * {"win": 1, "loss": -1}[valued["proved"]]


def check_lines(result):
    """Every line is legal, and a solved one has its stated length and ends as it says."""
    game = open_game(Variant(result["game"], result.get("rules"), result.get("roster_text")))
    for entry in result["positions"]:
        start = game.parse_position(entry["position"])
        assert entry["best_move"] == (entry["pv"][0] if entry["pv"] else None)
        for valued in [entry, *entry.get("moves", ()), *entry.get("lines", ())]:
            position = start
            for move in valued["pv"]:
                assert move in position.legal_moves(), (entry["position"], valued)
                position = position.after(move)
            if valued["plies"] is not None:
                assert len(valued["pv"]) == valued["plies"], (entry["position"], valued)
                assert position.outcome or position.is_out(start.seat), valued
                assert position.is_out(start.seat) == (valued["proved"] == "loss")


def as_searched(result):
    """An analysis's positions, without what other jobs had proved of them."""
    return [{key: it[key] for key in it if key != "known"} for it in result["positions"]]
