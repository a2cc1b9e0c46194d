"""An engine with several threads, which search as a team."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from plyworks_engine.api.game import Position
from plyworks_engine.engine import Engine
from plyworks_engine.questions import Finding, Limits, Mode, Report
from plyworks_engine.search.hub import Hub
from plyworks_engine.weights.tuning import Tuning

_NO_LIMITS = Limits()


class Crew(Engine):
    """The caller's thread leads, and gives the answer. Its searches do not repeat exactly."""

    def __init__(self, table_mb: int, threads: int) -> None:
        super().__init__(1)
        self._hub = Hub.for_threads(table_mb)
        self._helpers = [Engine(1) for _ in range(threads - 1)]
        for engine in (self, *self._helpers):
            engine._workspace.join(self._hub)
        self._threads = ThreadPoolExecutor(len(self._helpers))

    def analyse(
        self,
        position: Position,
        mode: Mode,
        limits: Limits = _NO_LIMITS,
        *,
        keep_tables: bool = True,
        report: Report | None = None,
        **question: Any,
    ) -> Finding:
        if not keep_tables:
            self.clear()
        if not position.game.has_kernel_for(mode):
            return super().analyse(position, mode, limits, report=report, **question)
        before, started = self._hub.nodes, time.monotonic()

        def of_all(finding: Finding) -> Finding:
            return finding._replace(nodes=max(self._hub.nodes - before, finding.nodes))

        def tell(finding: Finding) -> None:
            if report:
                report(of_all(finding))

        helping = []
        for helper in self._helpers:
            helper.resume()
            helping.append(self._threads.submit(helper.analyse, position, mode, limits, **question))
        if limits.seconds is not None:  # Waking the helpers has taken some.
            limits = limits._replace(seconds=max(limits.seconds + started - time.monotonic(), 1e-4))
        try:
            return of_all(
                super().analyse(position, mode, limits, report=report and tell, **question)
            )
        finally:
            for helper in self._helpers:
                helper.stop()
            for work in helping:
                work.exception()

    def tune(self, tuning: Tuning) -> None:
        super().tune(tuning)
        for helper in self._helpers:
            helper.tune(tuning)

    def clear(self) -> None:
        self._hub.clear()
        super().clear()
        for helper in self._helpers:
            helper.clear()
