"""A Kamisado position as a person sees it: explained in words, and drawn."""

from __future__ import annotations

from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_LETTERS,
    COLOUR_NAMES,
    SQUARE_COLOURS,
    TowerPosition,
)
from plyworks_engine.games.kamisado.notation import PASS, tower_token
from plyworks_engine.referee import SQUARE_NAMES, Cell, Diagram

_PAINTS = ("#8a5a33", "#2f9e55", "#d93a35", "#e8c72e", "#ee8fbd", "#9455c8", "#3c7fe0", "#f08a24")
_EMPTY_CELLS = [Cell(_PAINTS[it], COLOUR_LETTERS[it]) for it in SQUARE_COLOURS]
_GROUND = "".join(map(str, SQUARE_COLOURS))
_TOWER_BODIES = ("#111111", "#f7f7f2")  # Seat 1 plays the dark towers.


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


def picture(position: TowerPosition) -> dict[str, object]:
    """For `page/art.js`."""
    squares, ranks = position.towers
    pieces = [
        {
            "square": SQUARE_NAMES[square],
            "seat": tower // 8 + 1,
            "colour": COLOUR_NAMES[tower % 8],
            "rank": ranks[tower],
        }
        for tower, square in enumerate(squares)
    ]
    is_forced = position.forced != ANY_COLOUR and position.winning_tower is None
    return {
        "ground": _GROUND,
        "pieces": pieces,
        "forced": pieces[8 * (position.seat - 1) + position.forced] if is_forced else None,
        "status": Narrator(None).explain(position) or _status(position),
    }


def draw(position: TowerPosition) -> Diagram:
    rows = tuple(
        tuple(_cell(position, 8 * rank + file) for file in range(8)) for rank in range(7, -1, -1)
    )
    colours = ", ".join(map(" ".join, zip(COLOUR_LETTERS, COLOUR_NAMES, strict=True)))
    legend = "Seat 1's towers are upper case and move up."
    if any(position.towers.ranks):
        legend += " Each + is a rank of sumo."
    return Diagram(rows, (_status(position), legend, f"Colours: {colours}."))


def _cell(position: TowerPosition, square: int) -> Cell:
    ground = SQUARE_COLOURS[square]
    if square not in position.towers.squares:
        return _EMPTY_CELLS[square]
    tower = position.towers.squares.index(square)
    side, colour = divmod(tower, 8)
    is_forced = (side + 1, colour) == (position.seat, position.forced)
    return Cell(
        _PAINTS[ground],
        COLOUR_LETTERS[ground],
        piece=tower_token(tower, position.towers.ranks[tower]),
        piece_colour=_PAINTS[colour],
        piece_background=_TOWER_BODIES[side],
        must_move=is_forced and position.outcome is None,
    )


def _status(position: TowerPosition) -> str:
    if outcome := position.outcome:
        how = "by deadlock" if outcome.reason == "deadlock" else "by reaching the far row"
        return f"Seat {outcome.winner} has won {how}."
    if position.forced == ANY_COLOUR:
        return f"Seat {position.seat} to move, with any tower."
    tower = 8 * (position.seat - 1) + position.forced
    place = SQUARE_NAMES[position.towers.squares[tower]]
    name = f"its {COLOUR_NAMES[position.forced]} tower on {place}"
    if position.towers.is_blocked(tower):
        return f"Seat {position.seat} must pass: {name} is blocked."
    return f"Seat {position.seat} to move, with {name}."
