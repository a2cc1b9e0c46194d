"""The referee: whose turn it is, what may be played, and how a round ends."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from plyworks_engine.games.kamisado.board import (
    ANY_COLOUR,
    COLOUR_NAMES,
    POINTS,
    REFILLS,
    SQUARE_COLOURS,
    TRIPLE_SUMO,
    Refill,
    RuleSet,
    TowerPosition,
    Towers,
    mirror_colour,
)
from plyworks_engine.games.kamisado.display import draw, picture
from plyworks_engine.games.kamisado.notation import (
    PASS,
    Fields,
    mirror_move,
    move_squares,
    read_move,
    write_players_move,
    write_position,
)
from plyworks_engine.referee import (
    SQUARE_NAMES,
    Canonical,
    Diagram,
    Narration,
    Outcome,
    Rounds,
    mirror_square,
)


class KamisadoPosition(TowerPosition, Rounds, Narration):
    """One moment of one round."""

    forfeiting: frozenset[int] = frozenset()  # See `with_forfeits`.

    def __init__(
        self,
        game: RuleSet,
        towers: Towers,
        seat: int,
        forced: int = ANY_COLOUR,
        pusher_square: int | None = None,
    ) -> None:
        """`pusher_square` is where the seat to move stands after a push that it has just made."""
        self.game = game
        self.towers = towers
        self.seat = seat
        self.forced = forced
        arrived = self._tower_on_far_row()
        self.deadlocked = arrived is None and self._is_deadlocked()
        # A push leaves no trace in the state, unless it decides who has lost a deadlock.
        self.pusher_square = pusher_square if self.deadlocked else None
        self.winning_tower = self._deadlock_winner() if self.deadlocked else arrived

    def __repr__(self) -> str:
        return f"<Kamisado {self.game.rules} {self.text!r}>"

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, KamisadoPosition)
            and self.game.rules == other.game.rules
            and self._fields() == other._fields()
        )

    def __hash__(self) -> int:
        return hash(self._fields())

    @property
    def text(self) -> str:
        return write_position(self._fields())

    @property
    def outcome(self) -> Outcome | None:
        if self.winning_tower is None:
            return None
        winner = self.winning_tower // 8 + 1
        reason = "deadlock" if self.deadlocked else "goal"
        if not self.game.official:
            return Outcome(winner, reason)
        rank = self.towers.ranks[self.winning_tower]
        return Outcome(winner, reason, details=_RoundEnd(self, rank))

    def is_out(self, seat: int) -> bool:
        return self.winning_tower is not None and self.winning_tower // 8 + 1 != seat

    def legal_moves(self) -> list[str]:
        if self.winning_tower is not None:
            return []
        first = 8 * (self.seat - 1)
        colours = range(8) if self.forced == ANY_COLOUR else (self.forced,)
        moves = [
            SQUARE_NAMES[self.towers.squares[first + colour]] + SQUARE_NAMES[target]
            for colour in colours
            for target in self.towers.destinations(first + colour)
        ]
        return moves or [PASS]

    def parse_move(self, text: str) -> str:
        return read_move(self, text)

    def players_notation(self, move: str) -> str:
        """One of `legal_moves` as players write it: `Purple Left 5 Yellow`."""
        return write_players_move(self, move)

    def after(self, move: str) -> KamisadoPosition:
        towers, rival = self.towers, 3 - self.seat
        if move == PASS:
            blocked_on = towers.squares[8 * (self.seat - 1) + self.forced]
            return KamisadoPosition(self.game, towers, rival, SQUARE_COLOURS[blocked_on])
        origin, target = move_squares(move)
        tower = towers.squares.index(origin)
        if target not in towers.squares:
            moved = towers.moved(tower, target)
            return KamisadoPosition(self.game, moved, rival, SQUARE_COLOURS[target])
        pushed = towers.pushed_by(tower)
        moved = towers.moved(tower, target, pushed)
        forced = SQUARE_COLOURS[moved.squares[pushed[-1]]]
        return KamisadoPosition(self.game, moved, self.seat, forced, target)

    def is_quiet(self) -> bool:
        return not any(move.endswith(("1", "8")) for move in self.legal_moves())

    def next_round(self, choice: str) -> KamisadoPosition | None:
        tower = self.winning_tower
        if tower is None or not self.game.official or self.towers.ranks[tower] == TRIPLE_SUMO:
            return None
        return self.refilled(REFILLS[REFILLS.index(choice)])

    def refilled(self, refill: Refill) -> KamisadoPosition:
        """The start of the round after this finished one: the loser moves first."""
        if self.winning_tower is None:
            raise ValueError(f"the round is not over in {self.text!r}")
        towers = self.towers.promoted(self.winning_tower).refilled(refill)
        return KamisadoPosition(self.game, towers, 2 - self.winning_tower // 8)

    def with_forfeits(self, towers: frozenset[int]) -> KamisadoPosition:
        """The same position, in which the searches count a win by these towers as a loss."""
        position = KamisadoPosition(self.game, *self._fields())
        position.forfeiting = towers
        return position

    def is_push(self, move: str) -> bool:
        return move != PASS and move_squares(move)[1] in self.towers.squares

    def winning_points(self, seat: int) -> list[int]:
        return sorted({POINTS[rank] for rank in self.towers.ranks[8 * seat - 8 : 8 * seat]})

    def playing_for(self, seat: int, points: int) -> KamisadoPosition:
        own = range(8 * seat - 8, 8 * seat)
        return self.with_forfeits(
            frozenset(t for t in own if POINTS[self.towers.ranks[t]] < points)
        )

    def scorer(self) -> str | None:
        return None if self.winning_tower is None else COLOUR_NAMES[self.winning_tower % 8]

    def canonical(self) -> Canonical:
        # Seat 1's brown and orange towers swap roles in the mirror, so they nearly always decide.
        squares = self.towers.squares
        if squares[0] < mirror_square(squares[7]):
            return Canonical(self, str, str)
        pusher = None if self.pusher_square is None else mirror_square(self.pusher_square)
        image = Fields(self.towers.mirrored(), self.seat, mirror_colour(self.forced), pusher)
        if self._fields() <= image:
            return Canonical(self, str, str)
        return Canonical(KamisadoPosition(self.game, *image), mirror_move, mirror_move)

    def diagram(self) -> Diagram:
        return draw(self)

    def picture(self) -> dict[str, object]:
        return picture(self)

    def _fields(self) -> Fields:
        return Fields(self.towers, self.seat, self.forced, self.pusher_square)

    def _tower_on_far_row(self) -> int | None:
        squares = self.towers.squares
        if (foremost := max(squares[:8])) >= 56 or (foremost := min(squares[8:])) < 8:
            return squares.index(foremost)
        return None

    def _is_deadlocked(self) -> bool:
        if self.forced == ANY_COLOUR:
            return False
        tower = 8 * (self.seat - 1) + self.forced
        passers: list[int] = []
        while self.towers.is_blocked(tower):
            if tower in passers or (passers and not self.game.official):
                return True
            passers.append(tower)
            tower = (8 if tower < 8 else 0) + SQUARE_COLOURS[self.towers.squares[tower]]
        return False

    def _deadlock_winner(self) -> int:
        """The winner's tower of the colour that the loser last landed or passed on."""
        own, rivals = 8 * (self.seat - 1), 8 * (2 - self.seat)
        if not self.game.official:
            return rivals + SQUARE_COLOURS[self.towers.squares[own + self.forced]]
        if self.pusher_square is not None:
            return rivals + SQUARE_COLOURS[self.pusher_square]
        return own + self.forced


class _RoundEnd(Mapping[str, object]):
    """An outcome's details. Setting up both next rounds costs as much as a move, so it waits."""

    def __init__(self, position: KamisadoPosition, rank: int) -> None:
        self._position = position
        self._rank = rank

    def __getitem__(self, key: str) -> object:
        if key == "points":
            return POINTS[self._rank]
        if key != "next_round":
            raise KeyError(key)
        if self._rank == TRIPLE_SUMO:  # Its win ends the match.
            return None
        return {refill: self._position.refilled(refill).text for refill in REFILLS}

    def __iter__(self) -> Iterator[str]:
        return iter(("points", "next_round"))

    def __len__(self) -> int:
        return 2
