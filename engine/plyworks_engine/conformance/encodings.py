"""The checks of an encoding. Each function's name is its line in the report."""

from collections.abc import Iterator
from math import prod

import numpy as np

from plyworks_engine.api.capabilities import Matches
from plyworks_engine.api.game import LONGEST_GAME, Position
from plyworks_engine.api.match_position import MatchPosition
from plyworks_engine.api.observations import encoding_of, observation
from plyworks_engine.conformance.sample import Sample, require


def each_legal_move_has_an_action_of_its_own(sample: Sample) -> None:
    for position in sample.through(_positions(sample)):
        encoding = encoding_of(position.game, position.seats)
        actions = [encoding.action(position, move) for move in position.legal_moves()]
        is_in_range = all(it in range(encoding.actions) for it in actions)
        require(is_in_range, f"an action must be from 0 to {encoding.actions - 1}")
        require(len(set(actions)) == len(actions), "two legal moves have the same action")
        require(encoding.legal_actions(position) == actions, "`legal_actions` must agree")


def observations_fit_their_shape_and_decide_the_legal_moves(sample: Sample) -> None:
    seen: dict[tuple[str, bytes], set[int]] = {}
    for position in sample.through(_positions(sample)):
        encoding = encoding_of(position.game, position.seats)
        (least, most), size = encoding.bounds, prod(encoding.shape)
        for seat in range(1, position.seats + 1):
            given = np.array(encoding.observe(position, seat))
            require(given.shape == (size,), f"`observe` must give {size:,} numbers in one row")
            is_within = least <= given.min() and given.max() <= most
            require(is_within, f"`observe` must keep within the `bounds`, {least} and {most}")
            is_exact = np.allclose(given.astype(encoding.dtype), given)
            require(is_exact, f"the `dtype` {encoding.dtype} cannot hold what `observe` gives")
        if encoding.decides_legal_moves and (legal := set(encoding.legal_actions(position))):
            key = position.game.identity, observation(position, position.seat).tobytes()
            is_same = seen.setdefault(key, legal) == legal
            require(is_same, "another position has this observation, but other legal actions")


def _positions(sample: Sample) -> Iterator[Position]:
    """The sample's, and those of the longest kind of match."""
    yield from sample.positions(500)
    kind = type(sample.starts[0].game)
    if kind.match_lengths:
        game = kind.open(kind.match_rules)
        length = max(kind.match_lengths, key=kind.match_lengths.__getitem__)
        match = MatchPosition(Matches.of(game).begin_match(length, game.start(game.example_armies)))
        for _ in range(LONGEST_GAME):
            yield match
            if not (moves := match.legal_moves()):
                break
            match = match.after(sample.random.choice(moves))


CHECKS = (
    each_legal_move_has_an_action_of_its_own,
    observations_fit_their_shape_and_decide_the_legal_moves,
)
