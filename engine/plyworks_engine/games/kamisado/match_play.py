"""How the engine plays a match: which refill it chooses, and which tower it wins with."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence

from plyworks_engine.games.kamisado.board import POINTS, TRIPLE_SUMO
from plyworks_engine.games.kamisado.position import KamisadoPosition
from plyworks_engine.games.kamisado.towers import REFILLS
from plyworks_engine.referee import Finding, Limits, MatchSearch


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
