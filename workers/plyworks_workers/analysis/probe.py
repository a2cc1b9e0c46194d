"""The task that works on some moves of one node, in a search that is split across workers."""

from typing import Literal, TypedDict

from plyworks_engine.game import Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Limits, Probe, Question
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
    probe = workbench.engine(task["fresh_job"]).probe(
        position, Question(*task["question"]), task["moves"], task["tried"], Limits(*task["limits"])
    )
    workbench.raise_if_stopped()
    return {"nodes": probe.nodes, "probe": probe}
