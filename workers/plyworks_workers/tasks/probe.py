"""The task that works on some moves of one node, in a search that is split across workers."""

from contextlib import nullcontext
from typing import Literal, TypedDict

from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Limits, Probe, Question
from plyworks_workers.shared_table import shared_table
from plyworks_workers.workbench import Workbench


class ProbeTask(TypedDict):
    type: Literal["probe"]
    variant: Variant
    fresh_job: str | None
    position: str
    question: Question
    moves: list[str] | None
    tried: int
    limits: Limits


class ProbeResult(TypedDict):
    nodes: int
    probe: Probe


def run(task: ProbeTask, workbench: Workbench) -> ProbeResult:
    position = open_game(Variant(*task["variant"])).parse_position(task["position"])
    engine, question = workbench.engine(task["fresh_job"]), Question(*task["question"])
    table = shared_table() if question.mode == "score" else None
    with nullcontext() if table is None else engine.sharing(table, task["fresh_job"] or ""):
        limits = Limits(*task["limits"])
        probe = engine.probe(position, question, task["moves"], task["tried"], limits)
    workbench.raise_if_stopped()
    return {"nodes": probe.nodes, "probe": probe}
