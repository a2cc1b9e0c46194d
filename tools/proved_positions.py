"""Writes the positions that judge SpecDescent's evaluation: `python -m tools.proved_positions`.

They come from seeded random games, and their values from the proof search. Neither uses the
evaluation, so the positions do not favour any weights.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

from plyworks_engine.engine import Engine
from plyworks_engine.games.specdescent.game import open_game
from plyworks_engine.games.specdescent.position import SpecDescentPosition
from plyworks_engine.values.findings import Limits

FILE = Path(__file__).parents[1] / "tests" / "data" / "specdescent_proved.jsonl"

_EACH = 100  # Positions for each number of seats, group and value.
_PROOF = Limits(nodes=20_000)
_GROUPS = {"level": ("win", "loss"), "ahead": ("win", "draw"), "behind": ("loss", "draw")}


def quiet_positions(seats: int, seed: int) -> Iterator[SpecDescentPosition]:
    """Some positions of one game, with two seats left and no capture for the mover."""
    random = Random(f"{seats} {seed}")
    position = open_game(None, None).random_setup(random, seats)
    while moves := position.legal_moves():
        if random.random() < 0.2 and len(position.seats_left) == 2 and position.is_quiet():
            yield position
        position = position.after(random.choice(moves))


def group_of(position: SpecDescentPosition) -> str:
    """Whether the mover has more pieces than its rival."""
    lead = 2 * len(position.side(position.seat).pieces)
    lead -= sum(len(side.pieces) for side in position.sides)
    return "ahead" if lead > 0 else "behind" if lead < 0 else "level"


def proved_cases(seats: int) -> Iterator[dict[str, object]]:
    engine, found = Engine(), Counter[tuple[str, str | None]]()
    wanted: set[tuple[str, str | None]]
    wanted = {(group, value) for group, values in _GROUPS.items() for value in values}
    for seed in count():
        unfilled = {it for it in wanted if found[it] < _EACH}
        if not unfilled:
            return
        for position in quiet_positions(seats, seed):
            group = group_of(position)
            if not any((group, value) in unfilled for value in _GROUPS[group]):
                continue
            value = engine.analyse(position, "prove", _PROOF, keep_tables=False).proved
            if (group, value) in unfilled:
                unfilled.remove((group, value))  # A game's positions are too alike to take two.
                found[group, value] += 1
                yield {"position": position.text, "seats": seats, "group": group, "proved": value}


if __name__ == "__main__":
    FILE.write_text("".join(f"{json.dumps(it)}\n" for n in (2, 3) for it in proved_cases(n)))
