"""The task that has an outside engine search positions in turn, or some moves of one."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from math import inf
from typing import Any, Literal, NotRequired, TypedDict

from plyworks_engine.api.game import Position, Variant
from plyworks_engine.games import open_game
from plyworks_engine.values.findings import Finding, Limits
from plyworks_workers.players.bot_manager import BotManager
from plyworks_workers.players.errors import PlayerError, SettingError
from plyworks_workers.players.settings import Player
from plyworks_workers.players.ugi.analyst import Analyst
from plyworks_workers.players.ugi.player import UgiBot
from plyworks_workers.protocol import records
from plyworks_workers.protocol.context import Stopped, TaskContext
from plyworks_workers.protocol.history import History
from plyworks_workers.protocol.mate_claims import claimed_moves
from plyworks_workers.protocol.store import TaskStore
from plyworks_workers.tasks.searches import TRIAL, Answer, Search
from plyworks_workers.tournaments.schedule import SETUP

_REPORT_SECONDS = 0.5
_LONGEST_TRIAL = 1.0  # Seconds.
_DRAWN = Finding(0, (), 0, "draw", 0, 0, True)


class OutsideTask(TypedDict):
    type: Literal["outside_searches"]
    variant: Variant
    lines: int
    budget: int | None  # A search that needs more nodes is handed back, to be split.
    slice: float  # After so many seconds no further search starts, so that other jobs get a turn.
    searches: list[dict[str, Any]]  # Each a `Search`.
    among: NotRequired[list[str]]  # The root moves that are this task's part of one search.


class OutsideResult(TypedDict):
    nodes: int
    answers: NotRequired[list[Answer]]  # For the first so many searches.
    analyst: NotRequired[dict[str, Any] | None]
    failure: NotRequired[str]  # Why the engine cannot go on. This ends the job.


def run(task: OutsideTask, context: TaskContext) -> OutsideResult:
    game, answers = open_game(Variant(*task["variant"])), []
    try:
        with job_analyst(context) as analyst, _Reporter(context, analyst).running() as reporter:
            deadline = time.monotonic() + task["slice"]
            for search in (Search(**stored) for stored in task["searches"]):
                position = game.parse_position(search.position)
                reporter.begin(search, position)
                answers.append(_resume(task, search, position, analyst))
                reporter.nodes += answers[-1].finding.nodes
                if time.monotonic() > deadline:
                    break
            return {"nodes": reporter.nodes, "answers": answers, "analyst": analyst.about()}
    except PlayerError as error:
        return {"nodes": 0, "failure": str(error)}


@contextmanager
def job_analyst(context: TaskContext) -> Iterator[Analyst]:
    """The outside engine of an analysis or a book. It keeps running for the job's next task."""
    player = _player(context.store, context.job_id)
    manager = BotManager(context, context.job_id)
    manager.keeps_bots = True
    try:
        bot = manager.admit(player)
        if not isinstance(bot, UgiBot) or "python" in bot.player:
            raise SettingError(f"bot {player['name']!r} cannot analyse: it is no UGI or UCI engine")
        try:
            yield Analyst(bot)
        except BaseException:
            bot.kill()  # It may be in the middle of a search.
            raise
    finally:
        manager.release()


@lru_cache(maxsize=4)
def _player(store: TaskStore, job_id: str) -> Player:
    [record] = store.read(job_id, "input", [SETUP])
    if record is None:  # The job has been deleted.
        raise Stopped
    player: Player = records.unpack(record)["players"][0]
    return player


def _resume(task: OutsideTask, search: Search, position: Position, analyst: Analyst) -> Answer:
    if search.known is None:
        return _search(task, search, position, analyst)
    known = Finding.load(search.known)
    if known.finished:
        return Answer(search.number, known._replace(nodes=0), 0.0, outran=False)
    answer = _search(task, search, position, analyst)
    further = known.or_further(answer.finding)
    return answer._replace(finding=further._replace(nodes=answer.finding.nodes))


def _search(task: OutsideTask, search: Search, position: Position, analyst: Analyst) -> Answer:
    limits, budget = Limits(search.depth, search.nodes, search.seconds), task["budget"]
    history = History(*search.history) if search.history else None
    if history and history.draws(position):
        return Answer(search.number, _DRAWN, 0.0, outran=False)
    if position.seat != search.seat or position.outcome:
        finding = analyst.value(position, search.seat, limits, history)
        return Answer(search.number, finding, 0.0, outran=False)

    ask = partial(analyst.best_lines, position, history=history, lines=task["lines"])
    if budget is None or (limits.nodes or inf) <= budget or not _can_be_split(position, analyst):
        return Answer(search.number, ask(limits, among=task.get("among")), 0.0, outran=False)
    return Answer(search.number, *_try_within(budget, limits, ask))


def _can_be_split(position: Position, analyst: Analyst) -> bool:
    return len(position.legal_moves()) > 1 and analyst.can_keep_to_moves(position)


def _try_within(
    budget: int, limits: Limits, ask: Callable[[Limits], Finding]
) -> tuple[Finding, float, bool]:
    """Returns a finding, the seconds that it took, and whether the search needs more nodes."""
    if limits.depth is not None:
        finding = ask(limits._replace(nodes=budget))
        # Not every engine counts its nodes after its last whole depth.
        is_shallow = finding.depth < limits.depth and claimed_moves(finding.score) is None
        outran = is_shallow or finding.nodes >= budget
        return finding._replace(finished=not outran), 0.0, outran

    # A short trial gives a first answer, and shows how many nodes a time limit comes to.
    if limits.seconds is None:
        return ask(Limits(nodes=max(budget // TRIAL, 100))), 0.0, True
    seconds = min(limits.seconds / TRIAL, _LONGEST_TRIAL)
    trial = ask(Limits(seconds=seconds))
    if trial.nodes * limits.seconds / seconds > budget:
        return trial, seconds, True
    whole = ask(Limits(seconds=limits.seconds - seconds))
    return whole._replace(nodes=whole.nodes + trial.nodes), limits.seconds, False


class _Reporter:
    """Tells the planner of a search that takes long, which it can then show and recall."""

    def __init__(self, context: TaskContext, analyst: Analyst) -> None:
        self.nodes = 0  # Of the searches that have ended.
        self._report = context.report  # This task's, however late the thread gets to it.
        self._analyst = analyst
        self._running: tuple[int, bool] | None = None  # Its number, and if it is for the mover.
        self._is_over = threading.Event()

    def begin(self, search: Search, position: Position) -> None:
        self._running = search.number, position.seat == search.seat

    @contextmanager
    def running(self) -> Iterator["_Reporter"]:
        threading.Thread(target=self._keep_reporting, daemon=True).start()
        try:
            yield self
        finally:
            self._is_over.set()

    def _keep_reporting(self) -> None:
        started, last = time.monotonic(), None
        while not self._is_over.wait(_REPORT_SECONDS):
            running, finding = self._running, self._analyst.so_far()
            if running and running is last and running is self._running:
                number, is_for_the_mover = running
                report = {
                    "nodes": self.nodes + (finding.nodes if finding else 0),
                    "seconds": time.monotonic() - started,
                    "search": number,
                    "finding": finding if is_for_the_mover else None,
                }
                self._report(report, False)
            last = running
