"""The searches of a UGI session. They run one after another, while the session goes on reading."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from plyworks_engine.api.game import Match, Position
from plyworks_engine.questions import Finding, Limits
from plyworks_workers.players.own_engine import Style
from plyworks_workers.players.ugi.lines import write_info

if TYPE_CHECKING:
    from plyworks_engine.engine import Engine

NO_MOVE = "none"


@dataclass
class Search:
    engine: Engine
    style: Style
    position: Position
    match: Match | None
    limits: Limits | None  # None: until it is stopped.
    moves: list[str] | None = None  # The only ones to choose from.
    stopped: threading.Event = field(default_factory=threading.Event)

    @property
    def is_analysis(self) -> bool:
        """Then the book, variety and the match play no part."""
        return self.limits is None or self.moves is not None or self.style.lines > 1


class Searches:
    """Every search ends in exactly one `bestmove`."""

    def __init__(self, say: Callable[[str], None]) -> None:
        self._say = say
        self._thread = futures.ThreadPoolExecutor(1)
        self._lock = threading.Lock()
        self._unfinished: dict[futures.Future[None], Search] = {}
        self._running: Search | None = None

    def start(self, search: Search) -> None:
        self.stop(only_endless=True)
        self._unfinished = {job: it for job, it in self._unfinished.items() if not job.done()}
        self._unfinished[self._thread.submit(self._run, search)] = search

    def stop(self, only_endless: bool = False) -> None:
        with self._lock:
            for search in self._unfinished.values():
                if search.limits is None or not only_endless:
                    search.stopped.set()
                    if search is self._running:
                        search.engine.stop()

    def finish_within(self, seconds: float | None) -> bool:
        return not futures.wait(self._unfinished, seconds).not_done

    def _run(self, search: Search) -> None:
        with self._lock:
            self._running = search
            (search.engine.stop if search.stopped.is_set() else search.engine.resume)()
        move = NO_MOVE
        try:
            if not (search.match or search.position).legal_moves():
                self._say("info string the game is over")
            elif search.is_analysis and search.position.outcome is None:
                move = self._analyse(search)
            else:
                move = self._choose(search, search.limits or Limits())
        except Exception as error:  # The interface still waits for an answer.
            self._say(f"info string error: {error}")
        if search.limits is None:
            search.stopped.wait()
        self._say(f"bestmove {move}")

    def _choose(self, search: Search, limits: Limits) -> str:
        started = time.monotonic()
        move, finding = search.style.choose(search.engine, search.position, limits, search.match)
        if move != finding.pv[0]:
            finding = finding._replace(pv=(move,))
        self._say(write_info(finding, time.monotonic() - started))
        return move

    def _analyse(self, search: Search) -> str:
        started = time.monotonic()

        def tell(finding: Finding) -> None:
            seconds = time.monotonic() - started
            for rank, line in enumerate(finding.lines or [finding], start=1):
                line = line._replace(nodes=finding.nodes)
                self._say(write_info(line, seconds, rank if finding.lines else None))

        search.engine.tune(search.style.tuning)
        finding = search.engine.analyse(
            search.position,
            "score",
            search.limits or Limits(),
            keep_tables=False,
            moves=search.moves,
            lines=search.style.lines,
            report=tell,
        )
        tell(finding)
        return finding.pv[0]
