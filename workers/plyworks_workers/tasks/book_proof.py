"""The task that extends a winning strategy from some positions, for as long as its turn lasts."""

import time
from typing import Any, Literal, NamedTuple, TypedDict

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_workers.books import values
from plyworks_workers.books.entry import Entry, key_of
from plyworks_workers.books.strategy import OutOfReachError, Strategist
from plyworks_workers.protocol.context import TaskContext

SLICE_SECONDS = 0.4


class Goal(NamedTuple):
    """A canonical position that the strategy must cover."""

    key: int
    position: str
    winner: int | None  # None for a root, whose winner has yet to be found.
    root: int | None = None


class Verdict(NamedTuple):
    """Who wins from a root."""

    root: int
    values: list[int]
    nodes: int


class ProofTask(TypedDict):
    type: Literal["book_proof"]
    variant: Variant
    proof_nodes: int
    goals: list[dict[str, Any]]  # Each a `Goal`.


class ProofResult(TypedDict):
    nodes: int
    started: int  # How many of the goals, from the first.
    verdicts: list[dict[str, Any]]  # Each a `Verdict`.
    entries: list[Any]
    uncovered: list[dict[str, Any]]  # Goals: the positions that those entries lead to.
    out_of_reach: str | None


def run(task: ProofTask, context: TaskContext) -> ProofResult:
    from plyworks_workers.teams.escalation import escalating_engine  # Planners must not load Numba.

    with escalating_engine(context) as engine:
        result = _cover(task, Strategist(engine, task["proof_nodes"]), context)
    result["nodes"] -= engine.helpers_nodes
    return result


def _cover(task: ProofTask, strategist: Strategist, context: TaskContext) -> ProofResult:
    game = open_game(Variant(*task["variant"]))
    entries: dict[str, Entry] = {}
    stack: list[tuple[Position, int]] = []
    verdicts, started, deadline, out_of_reach = [], 0, None, None
    goals = [Goal(**stored) for stored in task["goals"]]
    try:
        while (stack or started < len(goals)) and (not deadline or time.monotonic() < deadline):
            if not stack:
                goal, started = goals[started], started + 1
                position, winner = game.parse_position(goal.position), goal.winner
                if goal.root is not None:
                    before = strategist.nodes
                    found = strategist.decide(position)
                    verdicts.append(Verdict(goal.root, found, strategist.nodes - before))
                    winner = values.winner(found)
                stack += [(position, winner)] if winner else []
            if stack:
                position, seat = stack.pop()
                if position.text not in entries:
                    entries[position.text], children = strategist.entry(position, seat)
                    stack += [(child, seat) for child in children]
            context.raise_if_stopped()
            # The first choice has explored much of what follows, which is then quick to write.
            deadline = deadline or time.monotonic() + SLICE_SECONDS
    except OutOfReachError as error:
        context.raise_if_stopped()
        out_of_reach = str(error)
    return {
        "nodes": strategist.nodes,
        "started": started,
        "verdicts": [it._asdict() for it in verdicts],
        "entries": [entry.dump() for entry in entries.values()],
        "uncovered": [Goal(key_of(it.text), it.text, seat)._asdict() for it, seat in stack],
        "out_of_reach": out_of_reach,
    }
