"""When a plain search must give up."""

import math
import time
from collections.abc import Callable

from plyworks_engine.questions import Limits


class Halted(Exception):
    """The budget is spent."""


class Budget:
    def __init__(self, limits: Limits, is_stopped: Callable[[], bool]) -> None:
        self.nodes = 0
        self._most = math.inf if limits.nodes is None else limits.nodes
        self._deadline = math.inf if limits.seconds is None else time.monotonic() + limits.seconds
        self._is_stopped = is_stopped

    def count_node(self) -> None:
        if self.nodes >= self._most or self._is_stopped() or time.monotonic() >= self._deadline:
            raise Halted
        self.nodes += 1
