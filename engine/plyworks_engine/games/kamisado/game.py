"""Kamisado under one rule set."""

import re
from random import Random
from typing import cast

from plyworks_engine.games.kamisado.board import ANY_COLOUR, FORWARD, REFILLS, RuleSet, Towers
from plyworks_engine.games.kamisado.encoding import KamisadoEncoding
from plyworks_engine.games.kamisado.match import LENGTHS, KamisadoMatch, begin_match, parse_match
from plyworks_engine.games.kamisado.notation import (
    PUSH_FIELD,
    SPLITTER,
    START,
    Fields,
    read_position,
)
from plyworks_engine.games.kamisado.pi2c import Pi2cStates, dealt_towers
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.referee import (
    Encodable,
    ImpossiblePositionError,
    Inputs,
    Matches,
    Pi2c,
    Position,
    Trainable,
    excerpt,
)

_POSITION_THEN_MOVES = re.compile(
    rf"\s*([^\s/]*/\S*(?:\s+[^\s,;]+){{0,2}}(?:\s+{PUSH_FIELD}[^\s,;]*)?)[\s,;]*(?:moves\b)?(.*)",
    re.IGNORECASE | re.DOTALL,
)


class Kamisado(RuleSet, Matches, Pi2c, Trainable, Encodable):
    name = "kamisado"
    title = "Kamisado"
    rule_sets = ("ladder", "official")
    example_moves = "d1d5 a8a6"
    shuffles_setups = True
    kernel = "plyworks_engine.games.kamisado.kernel"
    repeats = False
    match_lengths = LENGTHS
    match_rules = pi2c_rules = "official"
    round_choices = REFILLS
    start_text = START

    def start(self, armies: str | None = None) -> KamisadoPosition:
        return cast(KamisadoPosition, super().start(armies))

    def inputs(self) -> Inputs:
        """The forced tower's square, every tower's, and the value of each of 14 features."""
        return Inputs(65 + 2 * 8 * 64 + 14 * 64, scale=200)

    def encoding(self, seats: int) -> KamisadoEncoding:
        return KamisadoEncoding()

    def begin_match(self, length: str, position: Position) -> KamisadoMatch:
        return begin_match(length, cast(KamisadoPosition, position))

    def parse_match(self, text: str) -> KamisadoMatch:
        return parse_match(text, self.open(self.match_rules).parse_position)

    def pi2c(self) -> Pi2cStates:
        return Pi2cStates(self)

    def random_setup(self, random: Random, seats: int = 2) -> KamisadoPosition:
        """Each seat's plain towers in a random order on its home row, with seat 1 to move."""
        squares = (*random.sample(range(8), 8), *random.sample(range(56, 64), 8))
        return KamisadoPosition(self, Towers(squares, (0,) * 16), 1)

    def pi2c_setup(self, random: Random) -> KamisadoPosition:
        return KamisadoPosition(self, dealt_towers(random), 1)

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


GAME = Kamisado
open_game = Kamisado.open
