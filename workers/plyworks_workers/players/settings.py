"""A player as a task holds it: plain data, already checked."""

from typing import Literal, Required, TypedDict

Kind = Literal["engine", "random", "bot"]
Protocol = Literal["ugi", "pi2c"]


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

    bot: str  # A name in the worker's own list of bots.
    protocol: Protocol
    command: list[str]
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
    origin: Literal["url", "http"]  # Absent for code from the submitter's own machine.
    unbuilt: str  # Why this host could not build it.
    has_played: bool  # In this job. Silence at its address is then the bot's own fault.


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
    """An option's name, whose case and spacing do not count."""
    return " ".join(name.lower().split())


def is_outside(player: Player) -> bool:
    return player["kind"] == "bot"


def is_timed(player: Player) -> bool:
    """Whether a busy machine would make it play worse. A bot with no other limit has a time."""
    if player["kind"] == "random":
        return False
    is_counted = "depth" in player or "nodes" in player
    return "time" in player or "clock" in player or not is_counted
