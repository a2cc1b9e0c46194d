"""Kamisado's passes, pushes and endings, explained to the person who is playing."""

from plyworks_engine.games.kamisado.base import TowerPosition
from plyworks_engine.games.kamisado.board import ANY_COLOUR, COLOUR_NAMES, SQUARE_COLOURS
from plyworks_engine.games.kamisado.move_text import PASS
from plyworks_engine.referee import SQUARE_NAMES


class Narrator:
    def __init__(self, you: int | None) -> None:
        """`you` is the seat that is spoken to, or None for an onlooker."""
        self._you = you

    def explain(self, position: TowerPosition) -> str | None:
        """What needs explaining about a position: a pass that is due, or how it ended."""
        if position.winning_tower is not None:
            if position.deadlocked:
                return self._deadlock(position)
            return f"{_opening(self._tower(position, position.winning_tower))} reached the far row."
        if position.legal_moves() != [PASS]:
            return None
        blocked = _forced_tower(position)
        ground = COLOUR_NAMES[_next_tower(position, blocked) % 8]
        return (
            f"{_opening(self._tower(position, blocked))} is blocked, so "
            f"{self._who(position.seat)} must pass. It stands on {ground}, so "
            f"{self._whose(3 - position.seat)} {ground} tower moves next."
        )

    def push(self, before: TowerPosition, after: TowerPosition) -> str | None:
        if before.seat != after.seat or before.outcome or after.outcome:
            return None
        return (
            f"A push! {_opening(self._who(after.seat))} must move again, with the colour under "
            f"the farthest pushed tower: {COLOUR_NAMES[after.forced]}."
        )

    def prompt(self, position: TowerPosition) -> str:
        if position.forced == ANY_COLOUR:
            return "Move any of your towers."
        return f"Move {self._tower(position, _forced_tower(position))}."

    def _deadlock(self, position: TowerPosition) -> str:
        assert position.outcome and position.outcome.winner
        loser = self._who(3 - position.outcome.winner)
        chain = [_forced_tower(position)]
        chain.append(_next_tower(position, chain[0]))
        while position.game.official and _next_tower(position, chain[-1]) not in chain:
            chain.append(_next_tower(position, chain[-1]))
        *others, last = (self._tower(position, tower) for tower in chain)
        blocked = f"Deadlock: {', '.join(others)} and {last} are blocked"
        if position.game.official:
            return (
                f"{blocked}, so the passes would go round for ever. Under the official rules "
                f"whoever made the last real move loses, and that is {loser}."
            )
        return (
            f"{blocked}, which makes two passes in a row. Under the ladder rules whoever passes "
            f"first loses, and that is {loser}."
        )

    def _tower(self, position: TowerPosition, tower: int) -> str:
        square = SQUARE_NAMES[position.towers.squares[tower]]
        return f"{self._whose(tower // 8 + 1)} {COLOUR_NAMES[tower % 8]} tower on {square}"

    def _who(self, seat: int) -> str:
        if self._you is None:
            return f"seat {seat}"
        return "you" if seat == self._you else "your rival"

    def _whose(self, seat: int) -> str:
        return "your" if seat == self._you else f"{self._who(seat)}’s"


def _forced_tower(position: TowerPosition) -> int:
    return 8 * (position.seat - 1) + position.forced


def _next_tower(position: TowerPosition, blocked: int) -> int:
    return (8 if blocked < 8 else 0) + SQUARE_COLOURS[position.towers.squares[blocked]]


def _opening(words: str) -> str:
    return words[0].upper() + words[1:]
