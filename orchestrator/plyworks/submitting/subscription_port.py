"""Keeps the subscription port open during a tournament, so that restarted bots can subscribe.

A thread of the submitting process serves the port. If the command returns before the job ends, it
passes the port to a background process that runs this module.
"""

import json
import math
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable

from plyworks.gateway.routing import choose_gateway
from plyworks_engine.errors import PlyworksError
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c.subscription_server import Subscriber, SubscriptionServer
from plyworks_workers.protocol.context import LocalContext, Stopped


@runtime_checkable
class RunningJob(Protocol):
    """What the port needs of the client's `Job`, which lies above this package."""

    id: str

    def watch(self) -> Iterator[dict[str, Any]]: ...


class SubscriptionPort:
    def __init__(
        self,
        listener: socket.socket,
        entries: Sequence[Mapping[str, Any]],
        tell: Callable[[str], None],
    ) -> None:
        """`entries` are the `[[players]]` entries of the bots that have subscribed."""
        self._listener = listener
        self._entries = entries
        self._tell = tell
        self._context = LocalContext()
        self._serving = threading.Thread(target=self._serve, daemon=True)

    def open(self, job_id: str, progress: Iterator[object]) -> None:
        """Serves the port until the job or this process ends."""
        self._job_id, self._progress = job_id, progress
        self._serving.start()
        threading.Thread(target=self._await_end, daemon=True).start()

    def hand_over(self, connection: Mapping[str, str | None]) -> None:
        """Passes the port to a background process.

        `connection` holds a client's arguments, which may be secret and so are sent through a pipe.
        """
        try:
            listener = self._listener.dup()
        except OSError:  # The job has ended.
            return
        with listener:
            is_needed = not self._context.stopped.is_set()
            self._context.stop()
            self._serving.join()
            if not is_needed:
                return
            successor = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                start_new_session=True,
            )
            assert successor.stdin
            with successor.stdin as pipe:
                orders = [listener.fileno(), self._entries, connection, self._job_id]
                pipe.write(json.dumps(orders).encode())

    def join(self) -> None:
        self._serving.join()

    def _serve(self) -> None:
        with SubscriptionServer(self._listener, self._context) as server, suppress(Stopped):
            wait = Wait(math.inf, "", self._context)
            while True:
                if subscriber := server.accept(wait, self._objection):
                    self._tell(f"{subscriber.name} has subscribed again")
                if server.last_refusal:
                    self._tell(f"refused a subscription: {server.last_refusal}")
                    server.last_refusal = ""

    def _await_end(self) -> None:
        with suppress(PlyworksError):  # The job has been deleted, or its cluster stopped.
            for _ in self._progress:
                pass
        self._context.stop()

    def _objection(self, new: Subscriber) -> str:
        known = next((it for it in self._entries if it["subscribed_as"] == new.own_name), None)
        if known is None:
            return f"the tournament has begun, and {new.own_name!r:.70} is not in it"
        if known["address"] != str(new.address):
            return f"{new.name!r} must come back at {known['address']}, and not at {new.address}"
        return ""


def _take_over() -> None:
    descriptor, entries, connection, job_id = json.load(sys.stdin)
    port_holder = SubscriptionPort(socket.socket(fileno=descriptor), entries, lambda _: None)
    port_holder.open(job_id, choose_gateway(**connection).watch(job_id))
    port_holder.join()


if __name__ == "__main__":
    _take_over()
