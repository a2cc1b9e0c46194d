"""The task that values some positions, for a growing book."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Mode
from plyworks_workers.books.entry import Budget
from plyworks_workers.books.valuing import OutsideValuer, OwnValuer, SurveyingValuer, Valued, Valuer
from plyworks_workers.protocol.context import TaskContext
from plyworks_workers.protocol.proofs import has_proofs, proved_before
from plyworks_workers.protocol.store import TaskStore

# After this long a task starts no further position, so that other jobs get their turn.
SLICE_SECONDS = 1.5


class Expansion(NamedTuple):
    """A position to add to the book: this one, or the one after this move."""

    key: int
    position: str
    move: str | None
    effort: Mode
    parents: list[int]  # The rest is for the planner: the keys of entries to link it with.
    children: list[int]
    root: int | None  # Its number, if it is a root.


class EntriesTask(TypedDict):
    type: Literal["book_entries"]
    variant: Variant
    budget: dict[str, Any]  # A `Budget`.
    mode: Mode
    orders: list[dict[str, Any]]  # Each an `Expansion`.
    position_nodes: NotRequired[int]  # If given, positions are surveyed where they can be.
    is_outside: NotRequired[bool]  # Whether the job's outside engine is to search.
    # A single expansion can be split: a task values one `part` of its moves, and a last task
    # gets those parts as `valued`.
    part: NotRequired[int]
    parts: NotRequired[int]
    valued: NotRequired[list[dict[str, Any]]]


class EntriesResult(TypedDict):
    nodes: int
    entries: NotRequired[list[Any]]  # For the first so many expansions.
    valued: NotRequired[list[dict[str, Any]]]  # For a part.
    analyst: NotRequired[dict[str, Any] | None]
    failure: NotRequired[str]  # Why the outside engine cannot go on. This ends the job.


def run(task: EntriesTask, context: TaskContext) -> EntriesResult:
    budget = Budget(**task["budget"])
    if task.get("is_outside"):
        return _with_analyst(task, budget, context)
    from plyworks_workers.teams.escalation import escalating_engine  # Planners must not load Numba.

    with escalating_engine(context) as engine:
        recall = partial(_recall, context.store)
        if nodes := task.get("position_nodes"):
            valuer: Valuer = SurveyingValuer(engine, budget, recall, context.engine(), nodes)
        else:
            valuer = OwnValuer(engine, budget, task["mode"], recall)
        result = _value(task, valuer, context)
    if "part" not in task:
        result["nodes"] -= engine.helpers_nodes
    return result


def _recall(store: TaskStore, positions: Sequence[Position]) -> Sequence[Finding | None]:
    if has_proofs(store, positions[0].game):
        return proved_before(store, positions)
    return [None] * len(positions)


def _with_analyst(task: EntriesTask, budget: Budget, context: TaskContext) -> EntriesResult:
    from plyworks_workers.players.errors import PlayerError
    from plyworks_workers.tasks.outside_searches import job_analyst

    try:
        with job_analyst(context) as analyst:
            result = _value(task, OutsideValuer(analyst.value, budget), context)
            result["analyst"] = analyst.about()
    except PlayerError as error:
        return {"nodes": 0, "failure": str(error)}
    return result


def _value(task: EntriesTask, valuer: Valuer, context: TaskContext) -> EntriesResult:
    deadline = time.monotonic() + SLICE_SECONDS
    game = open_game(Variant(*task["variant"]))
    entries = []
    for expansion in (Expansion(**stored) for stored in task["orders"]):
        position = game.parse_position(expansion.position)
        if expansion.move is not None:
            position = position.after(position.parse_move(expansion.move))
        position = position.canonical().position
        if "part" in task:
            part = valuer.value_part(position, task["part"], task["parts"])
            context.raise_if_stopped()
            return {"nodes": sum(it.nodes for it in part), "valued": [it._asdict() for it in part]}
        valued = [Valued(**it) for it in task.get("valued", ())]
        entry = valuer.entry(position, expansion.effort, valued)
        context.raise_if_stopped()
        if entry.key != expansion.key:
            raise ValueError(f"the book has a wrong key for {entry.position!r}: verify it")
        entries.append(entry)
        if time.monotonic() > deadline:
            break
    nodes = sum(it.nodes for it in entries) - sum(it["nodes"] for it in task.get("valued", ()))
    return {"nodes": nodes, "entries": [it.dump() for it in entries]}
