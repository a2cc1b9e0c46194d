"""How our engine picks a move. Under a depth or node limit, a seed always gives the same one."""

from __future__ import annotations

import time
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position
from plyworks_engine.search.monte_carlo import uses_playouts
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.scores import PROVED

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

_SHARE_FOR_THE_BEST_MOVE = 0.7  # Of a move's time, when some is needed for variety.
_MOST_CANDIDATES = 8  # For variety among playouts, which say little about the other moves.


def choose_move(
    engine: Engine,
    position: Position,
    limits: Limits,
    random: Random | None = None,
    variety: int = 0,
    match: Match | None = None,
    history: Sequence[Position] = (),
    lines: int = 1,
) -> tuple[str, Finding]:
    """Chooses at random among the moves within `variety` of the best score.

    The finding describes the position's best move, whichever move was chosen. Its `lines` are
    the best so many, if more than one is asked for.
    """
    if random is None or not variety:
        finding = _search(engine, position, limits, match, history, lines)
        return finding.pv[0], finding
    if position.outcome is None and uses_playouts(position):
        finding = _search(engine, position, limits, match, history, max(lines, _MOST_CANDIDATES))
        floor = max(finding.score - variety, 1 - PROVED)
        near = [it for it in finding.lines if it.score >= floor and not finding.proved]
        kept = finding.lines[:lines] if lines > 1 else ()
        return random.choice(near or [finding]).pv[0], finding._replace(lines=kept)

    deadline, first = None, limits
    if limits.seconds is not None:
        deadline = time.monotonic() + limits.seconds
        first = limits._replace(seconds=limits.seconds * _SHARE_FOR_THE_BEST_MOVE)
    finding = _search(engine, position, first, match, history, lines)
    if finding.proved or not finding.depth or position.outcome is not None:
        return finding.pv[0], finding

    floor = max(finding.score - variety, 1 - PROVED)
    moves, spent = position.legal_moves(), 0
    random.shuffle(moves)
    for move in moves[: moves.index(finding.pv[0])]:
        nodes = None if limits.nodes is None else limits.nodes - spent
        seconds = None if deadline is None else deadline - time.monotonic()
        tried = engine.first_to_reach(
            position, [move], floor, Limits(finding.depth, nodes, seconds), history
        )
        spent += tried.nodes
        if not tried.finished:
            break
        if tried.pv:
            return move, finding._replace(nodes=finding.nodes + spent)
    return finding.pv[0], finding._replace(nodes=finding.nodes + spent)


def valued_moves(finding: Finding, most: int) -> tuple[tuple[str, int], ...]:
    """The best moves with their scores. In a match, the first may have been picked for points."""
    best = finding.pv[0]
    others = [(it.pv[0], it.score) for it in finding.lines if it.pv[0] != best]
    return ((best, finding.score), *others[: most - 1])


def _search(
    engine: Engine,
    position: Position,
    limits: Limits,
    match: Match | None,
    history: Sequence[Position],
    lines: int,
) -> Finding:
    if match is None:
        return engine.analyse(
            position, "score", limits, keep_tables=False, lines=lines, history=history
        )

    def search(at: Position, share: Limits) -> Finding:
        earlier = history if history and at == position else ()  # Otherwise it is in another round.
        count = lines if at is match.position else 1  # The other searches only weigh up points.
        return engine.analyse(
            at, "score", share, seat=match.seat, keep_tables=False, lines=count, history=earlier
        )

    return match.choose(search, limits)
