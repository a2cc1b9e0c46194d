"""Kamisado's positions and moves in PI2C's JSON. Row 0 is rank 8, and player 0 is seat 1."""

from collections.abc import Sequence
from random import Random
from typing import Any

from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_LETTERS,
    COLOUR_NAMES,
    SQUARE_COLOURS,
    RuleSet,
    Towers,
)
from plyworks_engine.games.kamisado.notation import PASS, move_squares
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.referee import (
    SQUARE_NAMES,
    IllegalMoveError,
    UnreadableMoveError,
    UnreadablePositionError,
    excerpt_json,
)

_TOWERS = [[colour, shade] for shade in ("dark", "light") for colour in COLOUR_NAMES]

# The home rows that the PI2C runner deals, from file a to file h, in the order of their numbers.
_HOME_ROWS = """
    bkronpyg bkrnopyg brkonypg yogprbnk borkypng ybronpgk brknoypg ygoprnbk kogprbny
    ybrnopgk kbronpgy bkorpnyg yboprngk ygponrbk kgponrby gkronpyb brokynpg kgoprnby
    kbrnopgy ygpnorbk kogrpbny gkrnopyb grkonypb gorkypnb kgpnorby rgkonybp grknoypb
    kborpngy rbkonygp gkorpnyb rgknoybp rogkybnp grokynpb rbknoygp rgokynbp rbokyngp
"""


def dealt_towers(random: Random) -> Towers:
    """Two different home rows. As under the runner, seat 1 has the one with the lower number."""
    rows = _HOME_ROWS.split()
    first, second = (rows[it] for it in sorted(random.sample(range(len(rows)), 2)))
    squares = (*map(first.index, COLOUR_LETTERS), *(56 + second.index(it) for it in COLOUR_LETTERS))
    return Towers(squares, (0,) * 16)


class Pi2cStates:
    def __init__(self, game: RuleSet) -> None:
        self._game = game

    def can_write(self, position: KamisadoPosition) -> bool:
        return position.game.official and not any(position.towers.ranks)

    def move_after_the_end(self, position: KamisadoPosition) -> str | None:
        """Some runners let a deadlock go round before they end the game."""
        return PASS if position.deadlocked else None

    def write_state(self, position: KamisadoPosition, names: Sequence[str]) -> dict[str, Any]:
        standing = dict(zip(position.towers.squares, _TOWERS, strict=True))
        rows = (range(first, first + 8) for first in range(56, -1, -8))
        return {
            "players": list(names),
            "current": position.seat - 1,
            "color": None if position.forced == ANY_COLOUR else COLOUR_NAMES[position.forced],
            "board": [
                [[COLOUR_NAMES[SQUARE_COLOURS[s]], standing.get(s)] for s in row] for row in rows
            ],
        }

    def read_state(self, state: Any) -> KamisadoPosition:
        try:
            cells = [state["board"][7 - square // 8][square % 8][1] for square in range(64)]
            squares = tuple(cells.index(tower) for tower in _TOWERS)
            forced = ANY_COLOUR if state["color"] is None else COLOUR_NAMES.index(state["color"])
            seat = (0, 1).index(state["current"]) + 1
        except (LookupError, TypeError, ValueError):
            raise UnreadablePositionError(
                "a state needs `current`, `color` and a `board` with all 16 towers: "
                + excerpt_json(state)
            ) from None
        return KamisadoPosition(self._game, Towers(squares, (0,) * 16), seat, forced)

    def write_move(self, position: KamisadoPosition, move: str) -> list[list[int]]:
        squares = (_forced_square(position),) * 2 if move == PASS else move_squares(move)
        return [[7 - square // 8, square % 8] for square in squares]

    def read_move(self, position: KamisadoPosition, move: Any) -> str:
        """The standard notation of a move, which must be legal."""
        if not (_is_pair(move) and all(_is_pair(end) and all(map(_is_index, end)) for end in move)):
            raise UnreadableMoveError(
                f"cannot read the move {excerpt_json(move)}: write [[row, column], [row, column]], "
                "with whole numbers from 0 to 7"
            )
        origin, target = (8 * (7 - row) + column for row, column in move)
        is_pass = origin == target == _forced_square(position)
        try:
            return position.parse_move(
                PASS if is_pass else SQUARE_NAMES[origin] + SQUARE_NAMES[target]
            )
        except IllegalMoveError as error:
            raise IllegalMoveError(f"{excerpt_json(move)} is the {error}") from None


def _forced_square(position: KamisadoPosition) -> int:
    if position.forced == ANY_COLOUR:
        return -1
    return position.towers.squares[8 * (position.seat - 1) + position.forced]


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2


def _is_index(value: Any) -> bool:
    return type(value) is int and 0 <= value < 8
