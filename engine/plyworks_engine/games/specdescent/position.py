"""The rules of SpecDescent, stated plainly. The compiled kernel is tested against them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

from plyworks_engine.games.specdescent import drawing, position_text, symmetry
from plyworks_engine.games.specdescent.armies import Piece, in_order
from plyworks_engine.games.specdescent.betza import reachable
from plyworks_engine.games.specdescent.moves import BoardMove, Drop, Move, read_move, why_illegal
from plyworks_engine.games.specdescent.state import MOVES_BETWEEN_SUPERS, ArmyPosition, Side
from plyworks_engine.referee import (
    Canonical,
    Diagram,
    IllegalMoveError,
    InputError,
    Outcome,
    Position,
    ThreeSeats,
    excerpt,
)


@cache
def _drop_texts(piece: Piece) -> list[str]:
    """By square. Writing them anew would be most of a random opening's work."""
    return [str(Drop(piece, target)) for target in range(64)]


class SpecDescentPosition(ArmyPosition, ThreeSeats):
    def __repr__(self) -> str:
        return f"SpecDescentPosition({self.text!r})"

    @cached_property
    def text(self) -> str:
        return position_text.write(self)

    @cached_property
    def outcome(self) -> Outcome | None:
        if len(self.seats_left) == 1:
            return Outcome(self.seats_left[0], "last seat left")
        if self.quiet_plies >= self.quiet_limit:
            return Outcome(None, "no-capture limit", self.seats_left)
        if not any(self._moves()):
            return Outcome(None, "stalemate", self.seats_left)
        return None

    def is_out(self, seat: int) -> bool:
        return not self.side(seat).pieces

    def legal_moves(self) -> list[str]:
        if self.outcome:
            return []
        drops: list[str] = []
        for piece in self._droppable():
            texts = _drop_texts(piece).copy()
            for square in sorted(self.owners, reverse=True):
                del texts[square]
            drops += texts
        return drops + [str(move) for move in self._board_moves()]

    def parse_move(self, text: str) -> str:
        move = read_move(text)
        if self.outcome is None and move in self._moves():
            return str(move)
        typed, reason = text.strip(), why_illegal(self, move)
        message = f"{excerpt(typed)} is illegal in {self.text!r}: {reason}"
        raise IllegalMoveError(message, move=typed[:60], position=self.text, reason=reason)

    def after(self, move: str) -> SpecDescentPosition:
        played = read_move(move)
        sides = list(self.sides)
        sides[self.seat - 1] = self._mover_after(played)

        victim = self.owners.get(played.target)
        if victim is None:
            return self._next_turn(sides, self.quiet_plies + 1)
        survivors = tuple(p for p in self.side(victim).pieces if p.square != played.target)
        if not survivors:
            return self._eliminate(victim, sides, turn_ends=True)
        sides[victim - 1] = replace(self.side(victim), pieces=survivors)
        return self._next_turn(sides, quiet_plies=0)

    def after_forfeit(self, seat: int) -> SpecDescentPosition:
        """The position after a seat resigns or runs out of time, on its turn or not."""
        if self.outcome is not None:
            raise InputError(f"seat {seat} cannot forfeit: the game is already over")
        if seat not in self.seats_left:
            playing = " and ".join(map(str, self.seats_left))
            raise InputError(f"seat {seat} cannot forfeit: only seats {playing} are playing")
        return self._eliminate(seat, list(self.sides), turn_ends=seat == self.seat)

    def canonical(self) -> Canonical:
        return symmetry.canonical(self)

    def diagram(self) -> Diagram:
        return drawing.draw(self)

    def picture(self) -> dict[str, object]:
        return drawing.picture(self)

    def is_quiet(self) -> bool:
        return not any(move.target in self.owners for move in self._board_moves())

    def is_fair_after(self, start: Position) -> bool:
        assert isinstance(start, SpecDescentPosition)
        is_whole = [len(it.pieces) for it in self.sides] == [len(it.pieces) for it in start.sides]
        # The mover may step out of a line, so its pieces shield nobody.
        others = [Side() if it == self.seat else self.side(it) for it in range(1, self.seats + 1)]
        return is_whole and self.is_quiet() and self._next_turn(others, 0).is_quiet()

    def rotated(self, steps: int) -> SpecDescentPosition | None:
        if len(self.seats_left) < 3 or self.owners:
            return None
        return replace(self, sides=self.sides[steps % 3 :] + self.sides[: steps % 3])

    def _moves(self) -> Iterator[Move]:
        for piece in self._droppable():
            for target in range(64):
                if target not in self.owners:
                    yield Drop(piece, target)
        yield from self._board_moves()

    def _droppable(self) -> Iterable[Piece]:
        return dict.fromkeys(self.side(self.seat).hand)  # Identical pieces give the same drops.

    def _board_moves(self) -> Iterator[BoardMove]:
        side = self.side(self.seat)
        may_use_super = self.seats == 2 or (side.supers_left > 0 and side.wait == 0)
        for origin, piece in side.placed.items():
            kind = self.game.roster.types[piece.letter]
            for target in sorted(reachable(origin, kind.moves, self.seat, self.owners)):
                owner = self.owners.get(target)
                if owner != self.seat and (owner is not None or target not in side.trail):
                    yield BoardMove(origin, target)
            if piece.level and may_use_super:
                pattern = kind.supers[piece.level - 1]
                for target in sorted(reachable(origin, pattern, self.seat, self.owners)):
                    if self.owners.get(target) != self.seat:
                        yield BoardMove(origin, target, is_super=True)

    def _mover_after(self, move: Move) -> Side:
        side = self.side(self.seat)
        piece = move.piece if isinstance(move, Drop) else side.placed[move.origin]
        level, supers_left, wait = piece.level, side.supers_left, max(side.wait - 1, 0)
        if isinstance(move, BoardMove) and move.is_super:
            if self.seats == 2:
                level = 0
            else:
                supers_left -= 1
                wait = MOVES_BETWEEN_SUPERS if supers_left else 0
        pieces = list(side.pieces)
        pieces[pieces.index(piece)] = Piece(piece.letter, level, move.target)
        trail = side.trail | {move.target}
        return Side(in_order(pieces, self.game.roster), trail, supers_left, wait)

    def _eliminate(self, loser: int, sides: list[Side], turn_ends: bool) -> SpecDescentPosition:
        sides[loser - 1] = Side()
        if len(self.seats_left) == 2:
            return SpecDescentPosition(self.game, tuple(sides), seat=loser)
        sides = [replace(side, trail=frozenset(side.placed)) for side in sides]
        if turn_ends:
            return self._next_turn(sides, quiet_plies=0)
        return SpecDescentPosition(self.game, tuple(sides), self.seat)

    def _next_turn(self, sides: list[Side], quiet_plies: int) -> SpecDescentPosition:
        seat = self.seat % self.seats + 1
        while not sides[seat - 1].pieces:
            seat = seat % self.seats + 1
        return SpecDescentPosition(self.game, tuple(sides), seat, quiet_plies)
