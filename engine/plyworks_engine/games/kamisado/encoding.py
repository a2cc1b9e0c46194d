"""Kamisado for a neural network. Seat 2 sees the board turned round, which keeps its colours."""

from typing import cast

from plyworks_engine.games.kamisado.board import ANY_COLOUR, LINES, REFILLS, TowerPosition
from plyworks_engine.games.kamisado.match import LENGTHS
from plyworks_engine.games.kamisado.notation import PASS
from plyworks_engine.referee import SQUARE_NAMES, ListedEncoding, MatchPosition, Position

# The first 16 planes have the towers by colour, with the seat's own first.
_RANK, _MUST_MOVE, _HAS_WON, _OWN_NEED, _RIVALS_NEED, _PLANES = range(16, 22)
_VIEWS = (0, 63)  # By side. A square XOR this is where the side sees it.


class KamisadoEncoding(ListedEncoding):
    bounds = (0, max(LENGTHS.values()))

    def __init__(self) -> None:
        super().__init__((8, 8, _PLANES), [_every_move(view) for view in _VIEWS])

    def observe(self, position: Position, seat: int) -> bytearray:
        planes = bytearray(64 * _PLANES)
        if isinstance(position, MatchPosition):
            match, target = position.match, LENGTHS[position.match.length]
            for plane, side in ((_OWN_NEED, seat - 1), (_RIVALS_NEED, 2 - seat)):
                planes[plane::_PLANES] = bytes([max(target - match.points[side], 0)]) * 64
            position = match.position
        board = cast(TowerPosition, position)
        view, own = _VIEWS[seat - 1], 8 * (seat - 1)
        cells = [(square ^ view) * _PLANES for square in board.towers.squares]
        for tower, cell in enumerate(cells):
            planes[cell + (tower ^ own)] = 1
        if any(ranks := board.towers.ranks):
            for cell, rank in zip(cells, ranks, strict=True):
                planes[cell + _RANK] = rank
        if board.winning_tower is not None:
            planes[cells[board.winning_tower] + _HAS_WON] = 1
        else:
            for colour in range(8) if board.forced == ANY_COLOUR else (board.forced,):
                planes[cells[8 * (board.seat - 1) + colour] + _MUST_MOVE] = 1
        return planes


def _every_move(view: int) -> list[str]:
    steps = sorted((origin, it) for origin in range(64) for line in LINES[0][origin] for it in line)
    moves = [SQUARE_NAMES[origin ^ view] + SQUARE_NAMES[target ^ view] for origin, target in steps]
    return [*moves, PASS, *REFILLS]
