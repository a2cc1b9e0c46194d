"""A match of Kamisado: its referee, and how the engine chooses its moves and refills."""

from __future__ import annotations

import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from plyworks_engine.games.kamisado.board import POINTS, REFILLS, TRIPLE_SUMO
from plyworks_engine.games.kamisado.notation import START
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.referee import (
    Finding,
    IllegalMoveError,
    ImpossiblePositionError,
    InputError,
    Limits,
    Match,
    MatchSearch,
    UnreadableMoveError,
    UnreadablePositionError,
    excerpt,
)

LENGTHS = {"single": 1, "standard": 3, "long": 7, "marathon": 15}  # The points to reach.

_TEXT = re.compile(r"(\S+)\s+([0-9]{1,3})[-–:]([0-9]{1,3})\s+([0-9]{1,3})\s+(.+)", re.DOTALL)


@dataclass(frozen=True)
class KamisadoMatch(Match):
    """One moment of a match. Between rounds, the winner's choice of refill counts as a move."""

    length: str
    points: tuple[int, int]  # By seat. A round's points count as soon as it ends.
    round: int
    position: KamisadoPosition

    @property
    def target(self) -> int:
        return LENGTHS[self.length]

    @property
    def winner(self) -> int | None:
        tower = self.position.winning_tower
        if tower is None:
            return None
        is_triple_sumo = self.position.towers.ranks[tower] == TRIPLE_SUMO
        return tower // 8 + 1 if is_triple_sumo or self.points[tower // 8] >= self.target else None

    @property
    def seat(self) -> int:
        """The seat to move, or the winner of a round that has ended."""
        tower = self.position.winning_tower
        return self.position.seat if tower is None else tower // 8 + 1

    @property
    def text(self) -> str:
        return f"{self.length} {self.points[0]}-{self.points[1]} {self.round} {self.position.text}"

    def legal_moves(self) -> list[str]:
        return list(REFILLS) if self.is_between_rounds else self.position.legal_moves()

    def parse_move(self, text: str) -> str:
        """The standard notation of a legal move or refill, as a person may have typed it."""
        word = text.strip().lower()
        if self.winner is not None:
            raise IllegalMoveError(
                f"illegal move {excerpt(text)}: the match is over, and seat {self.winner} has won"
            )
        if self.is_between_rounds:
            if word not in REFILLS:
                raise UnreadableMoveError(
                    f"cannot read refill {excerpt(text)}: seat {self.seat} has won round "
                    f"{self.round}, and chooses left or right"
                )
            return word
        if word in REFILLS:
            raise IllegalMoveError(f"illegal refill {word!r}: round {self.round} is not over")
        return self.position.parse_move(text)

    def after(self, move: str) -> KamisadoMatch:
        """The match after one of `legal_moves`."""
        for refill in REFILLS:
            if move == refill:
                next_round = self.position.refilled(refill)
                return replace(self, round=self.round + 1, position=next_round)
        position = self.position.after(move)
        first, second = _round_points(position)
        points = self.points[0] + first, self.points[1] + second
        return replace(self, points=points, position=position)

    def choose(self, search: MatchSearch, limits: Limits) -> Finding:
        if self.winner is not None:
            raise ValueError(f"the match is over in {self.text!r}")
        needed = [self.target - points for points in self.points]
        return choose_move(search, self.position, needed, limits)


def begin_match(length: str, position: KamisadoPosition) -> KamisadoMatch:
    """A match at 0-0, from a position under the official rules."""
    if not position.game.official:
        raise InputError(
            f"the {position.game.rules} rules have no matches: choose the official rules"
        )
    return KamisadoMatch(_read_length(length), _round_points(position), 1, position)


def parse_match(text: str, parse_position: Callable[[str], KamisadoPosition]) -> KamisadoMatch:
    """The match that a `Match.text` stands for."""
    found = _TEXT.fullmatch(text.strip())
    if found is None:
        raise UnreadablePositionError(
            f"cannot read match {excerpt(text)}: give the length, the points, the round and the "
            f"position, as in 'standard 0-0 1 {START}'"
        )
    points = int(found[2]), int(found[3])
    match = KamisadoMatch(_read_length(found[1]), points, int(found[4]), parse_position(found[5]))
    if fault := _fault(match):
        raise ImpossiblePositionError(f"impossible match {excerpt(text.strip())}: {fault}")
    return match


def _read_length(text: str) -> str:
    length = text.strip().lower()
    if length not in LENGTHS:
        raise InputError(f"unknown match length {excerpt(text)}: choose from {', '.join(LENGTHS)}")
    return length


def _round_points(position: KamisadoPosition) -> tuple[int, int]:
    tower = position.winning_tower
    if tower is None:
        return 0, 0
    points = POINTS[position.towers.ranks[tower]]
    return (points, 0) if tower < 8 else (0, points)


def _fault(match: KamisadoMatch) -> str | None:
    """Why no match can reach this state, if none can."""
    last_round = _round_points(match.position)
    earlier = [total - last for total, last in zip(match.points, last_round, strict=True)]
    if min(earlier) < 0:
        return f"seat {match.seat}'s points must include the {max(last_round)} that it has just won"
    if max(earlier) >= match.target:
        return f"a {match.length} match ends as soon as a seat's points reach {match.target}"
    rounds_before = match.round - 1
    if not rounds_before <= sum(earlier) <= rounds_before * POINTS[TRIPLE_SUMO - 1]:
        return f"round {match.round} cannot begin at {earlier[0]}-{earlier[1]}"
    return None


def choose_move(
    search: MatchSearch, position: KamisadoPosition, needed: Sequence[int], limits: Limits
) -> Finding:
    """A finding whose line begins with a move or a refill. Each seat has points still `needed`.

    The nodes and the seconds are for the whole choice. Under a depth or node limit it repeats.
    """
    searches = _Searches(search, limits)
    if position.winning_tower is None:
        finding = _choose_in_round(searches, position, needed)
    else:
        finding = _choose_refill(searches, position)
    return finding._replace(nodes=searches.nodes)


class _Searches:
    """Scored searches for one seat that share one budget."""

    def __init__(self, search: MatchSearch, limits: Limits) -> None:
        self._search, self._limits = search, limits
        self._started = time.monotonic()
        self.nodes = 0

    def run(self, position: KamisadoPosition, shares: int) -> Finding:
        """Searches with one of so many equal shares of what is left."""
        depth, nodes, seconds = self._limits
        if nodes is not None:
            nodes = max((nodes - self.nodes) // shares, 1)
        if seconds is not None:
            seconds = max(seconds - (time.monotonic() - self._started), 0) / shares
        finding = self._search(position, Limits(depth, nodes, seconds))
        self.nodes += finding.nodes
        return finding


def _choose_refill(searches: _Searches, position: KamisadoPosition) -> Finding:
    findings = []
    for done, refill in enumerate(REFILLS):
        finding = searches.run(position.refilled(refill), len(REFILLS) - done)
        findings.append(finding._replace(pv=(refill, *finding.pv), plies=None))
    return max(findings, key=lambda finding: finding.score)


def _choose_in_round(
    searches: _Searches, position: KamisadoPosition, needed: Sequence[int]
) -> Finding:
    """Settles for the plain best move, unless a better end to a decided round is proved too."""
    plain = searches.run(position, 1)
    if plain.proved is None or len(position.legal_moves()) == 1:
        return plain
    wins = plain.proved == "win"
    ambitions = list(_ambitions(position, needed, wins))
    for done, forfeiting in enumerate(ambitions):
        finding = searches.run(position.with_forfeits(forfeiting), len(ambitions) - done)
        if finding.proved == "win":
            # The line is no longer the quickest win or the longest defence.
            return plain._replace(pv=finding.pv, plies=None)
    return plain


def _ambitions(
    position: KamisadoPosition, needs: Sequence[int], wins: bool
) -> Iterator[frozenset[int]]:
    """Sets of the round winner's towers whose win is to count as its loss, most ambitious first.

    The winner rules out its cheap towers. The loser's aim is that only a cheap one wins.
    """
    side = position.seat - 1 if wins else 2 - position.seat
    needed, ranks = needs[side], position.towers.ranks
    worths = {
        tower: needed if ranks[tower] == TRIPLE_SUMO else min(POINTS[ranks[tower]], needed)
        for tower in range(8 * side, 8 * side + 8)
    }
    bars = sorted(set(worths.values()))[:-1]
    for bar in reversed(bars) if wins else bars:
        yield frozenset(tower for tower, worth in worths.items() if worth <= bar)
