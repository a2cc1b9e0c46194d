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
        self._quiet_until: dict[str, float] = {}

    def warn(self, message: str) -> None:
        now = time.monotonic()
        if now > self._quiet_until.get(message, 0):
            # A new dictionary each time, since several threads complain.
            recent = {text: end for text, end in self._quiet_until.items() if end > now}
            self._quiet_until = recent | {message: now + 60}
            self._log.warning("%s", message)
