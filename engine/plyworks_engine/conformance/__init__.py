"""The checks that every game must pass, for `plyworks check-game`."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from plyworks_engine.api.capabilities import has_encoding
from plyworks_engine.api.game import Position
from plyworks_engine.conformance import encodings, rules
from plyworks_engine.conformance.sample import Breach, Sample
from plyworks_engine.errors import PlyworksError

Check = Callable[[Sample], None]


class Verdict(NamedTuple):
    check: str
    status: Literal["passed", "failed"]
    detail: str = ""


def check_game(starts: Sequence[Position], seed: int = 1, plies: int = 1_500) -> Iterator[Verdict]:
    """Judges about so many plies of random play, from each of the starts in turn."""
    sample = Sample(starts, seed, plies)
    yield (played := _judge(rules.random_games_keep_to_the_contract, sample))
    if played.status == "failed":
        return
    for check in rules.CHECKS:
        yield _judge(check, sample)
    if has_encoding(type(starts[0].game)):
        for check in encodings.CHECKS:
            yield _judge(check, sample)

    from plyworks_engine.conformance import searches  # Only this loads Numba.

    if any(start.game.has_kernel_for("score") for start in starts):
        for check in searches.KERNEL_CHECKS:
            yield (verdict := _judge(check, sample))
            if verdict.status == "failed":
                return  # Compiled code checks no bounds, so a wrong kernel is not searched with.
    for check in searches.CHECKS:
        yield _judge(check, sample)


def _judge(check: Check, sample: Sample) -> Verdict:
    name = check.__name__.replace("_", " ")
    sample.position = None
    try:
        check(sample)
    except (Breach, PlyworksError) as error:
        detail = str(error)
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        detail = f"{type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})"
    else:
        return Verdict(name, "passed")
    return Verdict(name, "failed", detail + sample.place())
