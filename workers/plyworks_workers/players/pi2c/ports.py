"""The ports that a PI2C bot will use."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from secrets import choice

from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.pi2c.networks import why_no_own_network
from plyworks_workers.players.settings import LOOPBACK, RUNNER_PORT, Address, Player

OWN_PORT_MARK = "{port}"
RUNNER_PORT_MARK = "{runner_port}"

_RUN_IT_ELSEWHERE = ("docker", "podman", "ssh")
# Above Ray's workers, and below those that the kernel gives to any connection or to port 0.
_OWN_PORTS = range(20_000, 30_000)
_TRIES = 200


def has_fixed_port(player: Player) -> bool:
    """Whether we start the bot, but cannot tell it which port to listen on."""
    return "command" in player and not _mentions(player, OWN_PORT_MARK)


def runner_port(player: Player) -> int | None:
    """Where a bot that we start subscribes: 0 for any port, and None if it only listens."""
    if "runner_port" in player:
        return player["runner_port"]
    if _mentions(player, RUNNER_PORT_MARK):
        return 0
    return RUNNER_PORT if has_fixed_port(player) and "address" not in player else None


@contextmanager
def reserved_port() -> Iterator[int]:
    """Reserves a TCP port until a bot has had time to bind it.

    Workers keep each other off the port by holding the UDP port of the same number.
    """
    for port in (choice(_OWN_PORTS) for _ in range(_TRIES)):
        with socket.socket(type=socket.SOCK_DGRAM) as reservation:
            try:
                reservation.bind((LOOPBACK, port))
                with socket.socket() as probe:  # As a bot may: everywhere, and with no reuse.
                    probe.bind(("", port))
            except OSError:
                continue
            yield port
            return
    raise PlayerError(f"no port from {_OWN_PORTS[0]} to {_OWN_PORTS[-1]} is free for a PI2C bot")


def is_isolated(player: Player) -> bool:
    is_boxed = "command" in player and player.get("sandbox", False)
    return (has_fixed_port(player) or is_boxed) and not why_not_isolated(player)


def why_not_isolated(player: Player) -> str:
    """Why a bot with a fixed port or a sandbox gets no network namespace. Empty if it gets one."""
    if not player.get("isolated", True):
        return "it has isolated = false"
    is_remote = "address" in player and not Address.parse(player["address"]).is_loopback
    is_elsewhere = is_remote or PurePath(player["command"][0]).name in _RUN_IT_ELSEWHERE
    if is_elsewhere and "isolated" not in player:
        return "its command runs it elsewhere"
    return why_no_own_network()


def _mentions(player: Player, mark: str) -> bool:
    return any(mark in word for word in player.get("command", ()))
