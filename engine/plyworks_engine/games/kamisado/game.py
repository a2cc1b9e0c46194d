"""Kamisado under one rule set."""

import re
from random import Random

from plyworks_engine.errors import ImpossiblePositionError, InputError
from plyworks_engine.game import Game, Variant
from plyworks_engine.games.kamisado.board import ANY_COLOUR, FORWARD
from plyworks_engine.games.kamisado.move_text import SPLITTER
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.games.kamisado.position_text import PUSH_FIELD, START, Fields, read_position
from plyworks_engine.games.kamisado.towers import Towers
from plyworks_engine.move_lists import excerpt

RULE_SETS = ("ladder", "official")

_POSITION_THEN_MOVES = re.compile(
    rf"\s*([^\s/]*/\S*(?:\s+[^\s,;]+){{0,2}}(?:\s+{PUSH_FIELD}[^\s,;]*)?)[\s,;]*(?:moves\b)?(.*)",
    re.IGNORECASE | re.DOTALL,
)


class Kamisado(Game):
    name = "kamisado"
    full_width = True

    def __init__(self, rules: str) -> None:
        self.rules = rules
        self.official = rules == "official"
        self.variant = Variant(self.name, rules)

    @property
    def identity(self) -> str:
        return f"{self.name}/{self.rules}"

    def describe(self) -> dict[str, object]:
        return {"rules": self.rules}

    def start(self, armies: str | None = None) -> KamisadoPosition:
        if armies is not None:
            raise InputError("Kamisado has no armies: leave them out, or give a position instead")
        return self.parse_position(START)

    def random_setup(self, random: Random) -> KamisadoPosition:
        """Each seat's plain towers in a random order on its home row, with seat 1 to move."""
        squares = (*random.sample(range(8), 8), *random.sample(range(56, 64), 8))
        return KamisadoPosition(self, Towers(squares, (0,) * 16), 1)

    def parse_position(self, text: str) -> KamisadoPosition:
        fields = read_position(text)
        position = KamisadoPosition(self, *fields)
        if fault := self._fault(fields, position):
            raise ImpossiblePositionError(f"impossible position {excerpt(text.strip())}: {fault}")
        return position

    def split_moves(self, text: str) -> list[str]:
        return SPLITTER.split(text)

    def split_line(self, line: str) -> tuple[KamisadoPosition | None, str]:
        found = _POSITION_THEN_MOVES.match(line) if "/" in line else None
        if found is None:
            return None, line.strip()
        return self.parse_position(found[1]), found[2].strip()

    def _fault(self, fields: Fields, position: KamisadoPosition) -> str | None:
        """Why the rules allow no such position, if they do not."""
        squares, ranks = fields.towers
        if not self.official and any(ranks):
            return (
                "it has a sumo, and the ladder rules have none; choose the official rules, or "
                "remove each +"
            )
        if position.winning_tower is not None:
            arrived = sum(s >= 56 for s in squares[:8]) + sum(s < 8 for s in squares[8:])
            if arrived > 1:
                return f"{arrived} towers stand on their far row, but the first one ends the game"
        if fields.forced == ANY_COLOUR and (max(squares[:8]) >= 8 or min(squares[8:]) < 56):
            return (
                "only a round's first move may use any tower; replace the - with the letter of "
                "the colour that must move"
            )
        if fields.pusher_square is not None and not _is_deadlock_by_push(position):
            return f"{PUSH_FIELD} must name the sumo whose push has just caused a deadlock"
        return None


def _is_deadlock_by_push(position: KamisadoPosition) -> bool:
    squares, ranks = position.towers
    side, square = position.seat - 1, position.pusher_square
    if square is None or square not in squares or square + FORWARD[side] not in squares:
        return False
    pusher, pushed = squares.index(square), squares.index(square + FORWARD[side])
    return pusher // 8 == side != pushed // 8 and ranks[pusher] > ranks[pushed]


def open_game(rules: str | None = None, roster: str | None = None) -> Kamisado:
    if roster is not None:
        raise InputError("Kamisado has no roster: leave it out (rosters are for SpecDescent)")
    name = RULE_SETS[0] if rules is None else rules.strip().lower()
    if name not in RULE_SETS:
        raise InputError(f"unknown Kamisado rules {excerpt(name)}: choose {' or '.join(RULE_SETS)}")
    return Kamisado(name)
