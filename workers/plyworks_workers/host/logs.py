"""Logging for the parts that run in the background."""

import logging
import time


def log_to_stderr() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(process)d %(message)s")
    for package in ("plyworks", "plyworks_workers"):
        logging.getLogger(package).setLevel(logging.INFO)


class Complaints:
    """Logs a warning that keeps coming only once a minute."""

    def __init__(self, log: logging.Logger) -> None:
        self._log = log
        self._last = ""
        self._quiet_until = 0.0

    def warn(self, message: str) -> None:
        if message != self._last or time.monotonic() > self._quiet_until:
            self._last, self._quiet_until = message, time.monotonic() + 60
            self._log.warning("%s", message)
