"""Gathers a tournament's PI2C bots, which enter by subscribing at a port."""

import math
import socket
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from plyworks_engine.errors import InputError
from plyworks_workers.players.errors import Misconduct
from plyworks_workers.players.outside.waiting import Wait
from plyworks_workers.players.pi2c import wire
from plyworks_workers.players.pi2c.subscription_server import (
    Subscriber,
    SubscriptionServer,
    listen_for_bots,
)
from plyworks_workers.players.settings import LOOPBACK, RUNNER_PORT, Address
from plyworks_workers.protocol.context import Context, LocalContext

MAX_SUBSCRIBERS = 200

_FIRST_PING_SECONDS = 1.0  # Bots count on this time to start listening.
_PING_SECONDS = 3.0
_PINGS = 3
_TRIES_AT_THE_PORT = 10


def gather_subscribers(
    count: int | None = None,
    host: str = LOOPBACK,
    port: int = RUNNER_PORT,
    timeout: float | None = None,
    taken: Iterable[str] = (),
    tell: Callable[[str], None] = lambda _: None,
) -> list[dict[str, Any]]:
    with open_port(Address(host, port)) as listener:
        return gather_at(listener, count, timeout, taken, tell)


def open_port(address: Address) -> socket.socket:
    """Listens at the address. It retries, since a tournament that just ended may still hold it."""
    for _ in range(_TRIES_AT_THE_PORT):
        with suppress(InputError):
            return listen_for_bots(address)
        time.sleep(0.1)
    return listen_for_bots(address)


def gather_at(
    listener: socket.socket,
    count: int | None,
    timeout: float | None,
    taken: Iterable[str],
    tell: Callable[[str], None],
) -> list[dict[str, Any]]:
    """Returns `[[players]]` entries once `count` bots have answered a ping, or after `timeout`."""
    if count is None and timeout is None:
        raise InputError("say how many bots to wait for, or for how many seconds")
    if count is not None and not 1 <= count <= MAX_SUBSCRIBERS:
        raise InputError(f"the number of bots must be from 1 to {MAX_SUBSCRIBERS}, not {count}")
    context = LocalContext()
    server = SubscriptionServer(listener, context)
    with ThreadPoolExecutor(32) as threads:
        tell(f"waiting for {count or 'any'} PI2C bot{'s' * (count != 1)} at {server.address}")
        subscribers = _Subscribers(count or MAX_SUBSCRIBERS, set(taken), tell)
        wait = Wait(math.inf, "", context)
        try:
            while not subscribers.are_complete and wait.elapsed < (timeout or math.inf):
                if subscriber := server.accept(wait, subscribers.objection):
                    subscribers.add(
                        subscriber, threads.submit(_ping_failure, subscriber.address, context)
                    )
                if server.last_refusal:
                    tell(f"refused a subscription: {server.last_refusal}")
                    server.last_refusal = ""
                subscribers.collect(waits=False)
            subscribers.collect(waits=True)
        finally:
            context.stop()
    # In order of name, so that a seed gives the same games whoever came first.
    return [
        {"name": it.name, "protocol": "pi2c", "address": str(it.address)}
        | {"subscribed": True, "subscribed_as": it.own_name}
        for it in sorted(subscribers.confirmed)
    ]


class _Subscribers:
    def __init__(self, places: int, taken: set[str], tell: Callable[[str], None]) -> None:
        self.confirmed: list[Subscriber] = []
        self._pending: dict[Subscriber, Future[str]] = {}
        self._places = places
        self._taken = taken
        self._tell = tell

    @property
    def are_complete(self) -> bool:
        return len(self.confirmed) >= self._places

    def objection(self, new: Subscriber) -> str:
        everybody = (*self.confirmed, *self._pending)
        others = [it for it in everybody if it.address != new.address]
        for old in (it for it in everybody if it.address == new.address):
            is_another = old.name != new.name and old.matricules != new.matricules
            if is_another and (old in self._pending or _answers(old.address)):
                return (
                    f"{old.name!r} listens at {new.address}, and would answer for {new.name!r}: "
                    "use another port, or enter both with a `command`"
                )
        if new.name.casefold() in map(str.casefold, (*self._taken, *(it.name for it in others))):
            return f"the name {new.name!r} is taken"
        return "every place is taken" if len(others) >= self._places else ""

    def add(self, new: Subscriber, pinging: Future[str]) -> None:
        """Adds a subscriber. A bot that restarts at the same address replaces its earlier entry."""
        self.confirmed = [it for it in self.confirmed if it.address != new.address]
        self._pending = {it: f for it, f in self._pending.items() if it.address != new.address}
        self._pending[new] = pinging

    def collect(self, waits: bool) -> None:
        for subscriber in [it for it, pinging in self._pending.items() if waits or pinging.done()]:
            if cause := self._pending.pop(subscriber).result():
                self._tell(f"{subscriber.name} subscribed, but is left out: {cause}")
            else:
                self.confirmed.append(subscriber)
                self._tell(f"{subscriber.name} subscribed from {subscriber.address}")


def _answers(address: Address) -> bool:
    with suppress(Misconduct):
        wire.ping(address, Wait(_FIRST_PING_SECONDS, "answer to a ping", LocalContext()))
        return True
    return False


def _ping_failure(address: Address, context: Context) -> str:
    """Why the bot does not answer a ping, if it does not."""
    cause = ""
    for _ in range(_PINGS):
        context.stopped.wait(_FIRST_PING_SECONDS)
        try:
            wire.ping(address, Wait(_PING_SECONDS, "answer to a ping", context))
        except Misconduct as misconduct:
            cause = misconduct.detail
        else:
            return ""
    return cause
