"""A player's settings as a task holds them: plain data that has already been checked."""

import re
from typing import Literal, NamedTuple, Required, TypedDict

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

LOOPBACK = "127.0.0.1"
RUNNER_PORT = 3000  # Where PI2C bots expect to subscribe.

_LABEL = r"[a-z0-9_-]{1,63}"
_ADDRESS = re.compile(
    rf"(?:tcp://)?(?:(?:\[([0-9a-f:.]{{2,45}})\]|((?:{_LABEL}\.){{0,20}}{_LABEL}))?:)?([0-9]{{1,5}})"
)

Kind = Literal["engine", "random", "bot"]
Protocol = Literal["ugi", "uci", "pi2c"]


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "::1") or self.host.startswith("127.")

    @classmethod
    def parse(cls, text: str) -> "Address":
        """`HOST:PORT`, or a port alone for this machine."""
        found = _ADDRESS.fullmatch(text.strip().lower())
        if found is None or not 0 < int(found[3]) < 2**16:
            raise InputError(
                f"cannot read the address {excerpt(text, 60)}: write HOST:PORT, as in "
                "127.0.0.1:8888, with a port from 1 to 65535"
            )
        return cls(found[1] or found[2] or LOOPBACK, int(found[3]))


class Player(TypedDict, total=False):
    name: Required[str]
    kind: Required[Kind]

    depth: int
    nodes: int
    time: float  # Seconds a move.
    clock: list[float]  # Base and increment, in seconds.
    clock_moves: int  # The base is added again after each so many moves.

    table_mb: int
    book: str  # The digest of one of the job's files.
    weights: str  # The digest of one of the job's weights.
    variety: int
    random_plies: int
    lines: int  # How many of its best moves it values.

    bot: str  # A name in the worker's own list of bots.
    protocol: Protocol
    command: list[str]
    python: str  # The module:name that the command runs.
    cwd: str
    env: dict[str, str]
    address: str
    runner_port: int
    isolated: bool
    subscribed_as: str
    return_timeout: float
    options: dict[str, str]
    ranges: dict[str, list[float]]  # The least and the most of each option that is being tuned.
    trial: dict[str, str]  # Their values in this game.
    margin: float
    lives: int
    timeout: float
    start_timeout: float
    forfeits_if_absent: bool  # Even if it has never started.
    quit_timeout: float
    restart: bool
    memory_mb: int
    threads: int
    processes: int
    sandbox: bool
    source: str  # The digest of one of the job's files, in which its `cwd` lies.
    version: str
    build: list[str]
    build_timeout: float
    build_network: bool
    bench: list[str]
    bench_nodes: int
    bench_timeout: float
    origin: Literal["url", "http"]  # Absent for code from the submitter's own machine.
    unbuilt: str  # Why this host could not build it.
    has_played: bool  # If it has played in this job, silence at its address is its own fault.


def engine_player(
    name: str,
    *,
    depth: int | None = None,
    nodes: int | None = None,
    time: float | None = None,
    variety: int = 0,
    random_plies: int = 0,
) -> Player:
    player: Player = {"name": name, "kind": "engine"}
    if depth is not None:
        player["depth"] = depth
    if nodes is not None:
        player["nodes"] = nodes
    if time is not None:
        player["time"] = time
    if variety:
        player["variety"] = variety
    if random_plies:
        player["random_plies"] = random_plies
    return player


def random_player(name: str) -> Player:
    return {"name": name, "kind": "random"}


def with_scaled_time(player: Player, factor: float) -> Player:
    scaled = player.copy()
    if "time" in player:
        scaled["time"] = player["time"] * factor
    if "clock" in player:
        scaled["clock"] = [seconds * factor for seconds in player["clock"]]
    return scaled


def folded(name: str) -> str:
    """Normalises an option's name, since its case and spacing do not count."""
    return " ".join(name.lower().split())


def keeps_lines(player: Player) -> bool:
    """Whether a score alone would not say which moves the player has valued."""
    return any(map(player.get, ("lines", "variety", "random_plies")))


def is_outside(player: Player) -> bool:
    return player["kind"] == "bot"


def is_timed(player: Player) -> bool:
    """Whether the player plays by time, so that a busy machine would weaken it.

    A bot with no depth or node limit gets a default time.
    """
    if player["kind"] == "random":
        return False
    is_counted = "depth" in player or "nodes" in player
    return "time" in player or "clock" in player or not is_counted
