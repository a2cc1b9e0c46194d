"""Turns and reflections of the board that leave a position's play unchanged."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from plyworks_engine.games.specdescent.armies import in_order
from plyworks_engine.games.specdescent.betza import Pattern, board_leap
from plyworks_engine.games.specdescent.moves import BoardMove, read_move
from plyworks_engine.games.specdescent.state import ArmyPosition, RosterGame, Side
from plyworks_engine.referee import Canonical


class Symmetry(NamedTuple):
    """Reflects the files or the ranks or both, and then perhaps swaps files for ranks."""

    flip_files: bool
    flip_ranks: bool
    swap: bool

    def inverse(self) -> Symmetry:
        return Symmetry(self.flip_ranks, self.flip_files, swap=True) if self.swap else self

    def map_leap(self, files: int, ranks: int) -> tuple[int, int]:
        files = -files if self.flip_files else files
        ranks = -ranks if self.flip_ranks else ranks
        return (ranks, files) if self.swap else (files, ranks)

    def map_square(self, square: int) -> int:
        rank, file = divmod(square, 8)
        file = 7 - file if self.flip_files else file
        rank = 7 - rank if self.flip_ranks else rank
        return 8 * file + rank if self.swap else 8 * rank + file

    def map_move(self, text: str) -> str:
        move = read_move(text)
        if isinstance(move, BoardMove):
            move = move._replace(origin=self.map_square(move.origin))
        return str(move._replace(target=self.map_square(move.target)))

    def map_position(self, position: ArmyPosition) -> ArmyPosition:
        game = position.game
        sides = tuple([_map_side(self, side, game) for side in position.sides])
        return type(position)(game, sides, position.seat, position.quiet_plies)


# A move changes one side, so the positions that a book lists have most of their sides in common.
@lru_cache(maxsize=4_096)
def _map_side(symmetry: Symmetry, side: Side, game: RosterGame) -> Side:
    placed = [p._replace(square=symmetry.map_square(at)) for at, p in side.placed.items()]
    trail = frozenset(map(symmetry.map_square, side.trail))
    return replace(side, pieces=in_order(side.hand + placed, game.roster), trail=trail)


SYMMETRIES = tuple(Symmetry(*flags) for flags in product((False, True), repeat=3))


def allowed_symmetries(position: ArmyPosition) -> list[Symmetry]:
    """Those under which every piece still in play moves as before, the identity first."""
    allowed = set(SYMMETRIES)
    for seat, side in enumerate(position.sides, start=1):
        for piece in side.pieces:
            kind = position.game.roster.types[piece.letter]
            allowed &= pattern_symmetries(kind.moves, seat)
            if piece.level and (position.seats == 2 or side.supers_left):
                allowed &= pattern_symmetries(kind.supers[piece.level - 1], seat)
    return sorted(allowed)


@lru_cache(maxsize=1024)
def pattern_symmetries(pattern: Pattern, seat: int) -> frozenset[Symmetry]:
    leaps = {(board_leap(step, seat), step.reach) for step in pattern}
    return frozenset(
        symmetry
        for symmetry in SYMMETRIES
        if {(symmetry.map_leap(*leap), reach) for leap, reach in leaps} == leaps
    )


def canonical(position: ArmyPosition) -> Canonical:
    images = {each: each.map_position(position) for each in allowed_symmetries(position)}
    chosen = min(images, key=lambda symmetry: images[symmetry].text)
    return Canonical(images[chosen], chosen.map_move, chosen.inverse().map_move)
