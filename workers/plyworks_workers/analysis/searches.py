"""The task that searches whole positions, one after another."""

import time
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypedDict

from plyworks_engine.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.questions import Finding, Limits, Mode
from plyworks_workers.queue.proofs import Subject
from plyworks_workers.workbench import Workbench


class Search(NamedTuple):
    number: int  # Its place among the job's searches, from 0.
    position: str
    seat: int
    depth: int | None
    nodes: int | None
    seconds: float | None


class Answer(NamedTuple):
    number: int
    finding: Finding
    seconds: float
    outran: bool  # The task's budget ended it, and not one of its own limits.

    @classmethod
    def load(cls, stored: Sequence[Any]) -> "Answer":
        number, finding, seconds, outran = stored
        return cls(number, Finding(*finding), seconds, outran)


class SearchesTask(TypedDict):
    type: Literal["searches"]
    variant: Variant
    fresh_job: str | None
    mode: Mode
    budget: int  # Nodes for each search.
    slice: float  # After so many seconds no further search starts, so that other jobs get a turn.
    searches: list[Search]


class SearchesResult(TypedDict):
    nodes: int
    answers: list[Answer]  # For the first so many searches.


def run(task: SearchesTask, workbench: Workbench) -> SearchesResult:
    deadline = time.monotonic() + task["slice"]
    game, mode = open_game(Variant(*task["variant"])), task["mode"]
    searches = [Search(*stored) for stored in task["searches"]]
    positions = [game.parse_position(search.position) for search in searches]
    subjects = []
    if mode != "score":
        subjects = [Subject(p, s.seat) for p, s in zip(positions, searches, strict=True)]
        if task["fresh_job"] is None:
            workbench.proofs.load(subjects, mode)

    answers = []
    try:
        for index, search in enumerate(searches):
            if subjects and (known := workbench.proofs.recall(subjects[index], mode)):
                answers.append(Answer(search.number, known, 0.0, outran=False))
                continue
            if answers and time.monotonic() > deadline:
                break
            answers.append(_search(task, search, positions[index], workbench))
            if subjects and answers[-1].finding.finished:
                workbench.proofs.remember(subjects[index], mode, answers[-1].finding)
    finally:
        workbench.proofs.save()
    return {"nodes": sum(answer.finding.nodes for answer in answers), "answers": answers}


def _search(task: SearchesTask, search: Search, position: Position, workbench: Workbench) -> Answer:
    fits = search.nodes is not None and search.nodes <= task["budget"]
    limits = Limits(search.depth, search.nodes if fits else task["budget"], search.seconds)
    repeatable = task["mode"] == "score" and search.seconds is None
    engine = workbench.engine(task["fresh_job"])
    started = time.monotonic()
    finding = engine.analyse(
        position, task["mode"], limits, seat=search.seat, keep_tables=not repeatable
    )
    seconds = time.monotonic() - started
    workbench.raise_if_stopped()
    out_of_time = search.seconds is not None and seconds >= search.seconds
    return Answer(search.number, finding, seconds, not (finding.finished or fits or out_of_time))
