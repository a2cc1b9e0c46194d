"""How our engine picks a move. Under a depth or node limit, a seed always gives the same one."""

from __future__ import annotations

import time
from random import Random
from typing import TYPE_CHECKING

from plyworks_engine.api.capabilities import Match
from plyworks_engine.api.game import Position
from plyworks_engine.values.findings import Finding, Limits
from plyworks_engine.values.scores import PROVED

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine
    from plyworks_workers.books.file import Book

_SHARE_FOR_THE_BEST_MOVE = 0.7  # Of a move's time, when some is needed for variety.


def choose_move(
    engine: Engine,
    position: Position,
    limits: Limits,
    random: Random | None = None,
    variety: int = 0,
    match: Match | None = None,
) -> tuple[str, Finding]:
    """Chooses at random among the moves within `variety` of the best score.

    The finding describes the position's best move, whichever move was chosen.
    """
    if random is None or not variety:
        finding = _search(engine, position, limits, match)
        return finding.pv[0], finding

    deadline, first = None, limits
    if limits.seconds is not None:
        deadline = time.monotonic() + limits.seconds
        first = limits._replace(seconds=limits.seconds * _SHARE_FOR_THE_BEST_MOVE)
    finding = _search(engine, position, first, match)
    if finding.proved or not finding.depth or position.outcome is not None:
        return finding.pv[0], finding

    floor = max(finding.score - variety, 1 - PROVED)
    moves, spent = position.legal_moves(), 0
    random.shuffle(moves)
    for move in moves[: moves.index(finding.pv[0])]:
        nodes = None if limits.nodes is None else limits.nodes - spent
        seconds = None if deadline is None else deadline - time.monotonic()
        tried = engine.first_to_reach(
            position, [move], floor, Limits(finding.depth, nodes, seconds)
        )
        spent += tried.nodes
        if not tried.finished:
            break
        if tried.pv:
            return move, finding._replace(nodes=finding.nodes + spent)
    return finding.pv[0], finding._replace(nodes=finding.nodes + spent)


def book_move(book: Book, position: Position) -> tuple[str, Finding] | None:
    is_for_it = position.outcome is None and book.game.identity == position.game.identity
    move = book.best_move(position) if is_for_it else None
    if move is None:
        return None
    known = book.probe(position)
    score, depth = known["score"] or 0, known["depth"] or 0
    line = tuple(known["pv"]) or (move,)
    return move, Finding(score, line, depth, known["proved"], known["plies"], 0, True)


def _search(engine: Engine, position: Position, limits: Limits, match: Match | None) -> Finding:
    if match is None:
        return engine.analyse(position, "score", limits, keep_tables=False)
    return match.choose(
        lambda at, share: engine.analyse(at, "score", share, seat=match.seat, keep_tables=False),
        limits,
    )
