"""An orchestrator's connection to Ray. The process ends when the connection does."""

import logging
import os
import threading
import time
from typing import Any, NoReturn

from plyworks_workers.backends import BackendChoice
from plyworks_workers.backends.ray import bootstrap
from plyworks_workers.errors import ClusterError
from plyworks_workers.host.logs import Complaints

_CONNECT_SECONDS = 60
_SILENCE_SECONDS = 6

_log = logging.getLogger(__name__)


class RaySession:
    def __init__(self, choice: BackendChoice, token: str | None) -> None:
        bootstrap.configure_ray(token)
        import ray

        self.ray: Any = ray
        self._address = choice.ray_address
        self._await_head()
        self._deadline = time.monotonic() + _CONNECT_SECONDS
        threading.Thread(target=self._exit_at_deadline, daemon=True).start()
        self._connect(choice.ray_folder)
        self.nodes: list[dict[str, Any]] = self.ray.nodes()
        self._deadline = time.monotonic() + _SILENCE_SECONDS
        threading.Thread(target=self._watch_nodes, daemon=True).start()

    def _await_head(self) -> None:
        complaints, since = Complaints(_log), time.monotonic()
        while not bootstrap.accepts_connections(self._address):
            if time.monotonic() - since > 10:
                complaints.warn(f"waiting for Ray's head at {self._address}")
            time.sleep(0.2)

    def _connect(self, node_folder: str) -> None:
        # Ray puts this folder first on its workers' import path, where a user's files would
        # shadow any module.
        os.chdir("/")
        try:
            self.ray.init(
                self._address,
                _node_ip_address=bootstrap.own_address_toward(
                    bootstrap.split_address(self._address)[0]
                ),
                _temp_dir=node_folder or None,  # Picks our node, among all that this host has.
                log_to_driver=False,
                logging_level=logging.ERROR,
            )
        except (RuntimeError, ConnectionError, self.ray.exceptions.RayError) as error:
            raise ClusterError(f"cannot use Ray at {self._address}: {error}") from None

    def _watch_nodes(self) -> NoReturn:
        while True:
            time.sleep(0.5)
            self.nodes = self.ray.nodes()  # Blocks or raises once the head has gone.
            self._deadline = time.monotonic() + _SILENCE_SECONDS

    def _exit_at_deadline(self) -> NoReturn:
        # A driver cannot join a head that has started anew, but our supervisor starts a new one.
        missed = 0
        while missed < 3:  # Not at once, since this whole process may just have been suspended.
            time.sleep(0.75)
            missed = missed + 1 if time.monotonic() > self._deadline else 0
        _log.warning("Ray's head at %s does not answer", self._address)
        os._exit(1)
