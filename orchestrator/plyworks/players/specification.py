"""Checks one `[[players]]` entry of a tournament, and turns it into a task's `Player`."""

import base64
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self, cast

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from plyworks.inputs.book_names import is_book_name
from plyworks.inputs.weights import decode_weights
from plyworks.jobs.specification import (
    FILLED_IN_BY_US,
    Depth,
    Nodes,
    Specification,
    TableMegabytes,
    option,
)
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError, placed
from plyworks_engine.values.scores import PROVED
from plyworks_engine.weights.parameters import read_parameters
from plyworks_workers.books.file import Book
from plyworks_workers.books.in_cluster import PINNED
from plyworks_workers.players.clocks import MAX_SECONDS, parse_players_clock, standard_clock
from plyworks_workers.players.outside.permission import as_texts
from plyworks_workers.players.outside.python_command import python_command, python_target
from plyworks_workers.players.pi2c.subscription_server import LONGEST_OWN_NAME
from plyworks_workers.players.pi2c.wire import has_pi2c, pi2c_games
from plyworks_workers.players.settings import RUNNER_PORT, Address, Kind, Player
from plyworks_workers.players.shipped.archives import leaves_folder, read_packed
from plyworks_workers.protocol.files import file_inputs, weights_inputs
from plyworks_workers.queue.members import Member

_SHELL_OPERATORS = {"&&", "||", "|", ";", ">", ">>", "2>&1"}

MAX_OPTIONS = 10_000

_LIMITS = ("depth", "nodes", "time", "clock")
# Each type of player, by its name in an option's `players` trait, and as messages call it.
_NATURES = {
    "engine": "our engine",
    "random": "the random mover",
    "ugi": "a UGI bot",
    "uci": "a UCI engine",
    "python": "a Python player",
    "pi2c": "a PI2C bot",
    "named": "a bot that the workers name",
}
_TAKES_KEYS_OF = {"uci": "ugi", "python": "ugi"}
_NAMING_KEYS = {"name", "type", "protocol", "random"}


def ship(plain: dict[str, Any], name: str) -> dict[str, bytes]:
    """Sets a shipped player's `source` and `version`, and returns its entries for the input."""
    try:
        archive = base64.b64decode(plain.pop("source_data"), validate=True)
        read_packed(archive)
    except (ValueError, InputError) as error:
        raise InputError(f"the source of player {name!r}: {error}").at("source") from None
    cwd = plain.get("cwd", "")
    if leaves_folder(cwd):
        raise InputError(f"player {name!r}: cwd {cwd!r:.100} leaves its folder").at("cwd")
    for key, start in (("command", cwd), ("build", ""), ("bench", cwd)):
        for word in plain.get(key, ()):
            is_path = not word.startswith("/") and ".." in PurePosixPath(word).parts
            if is_path and leaves_folder(word, start):
                raise InputError(
                    f"player {name!r}: {word!r:.100} leaves its folder, and only that travels"
                ).at(key)
            if word in _SHELL_OPERATORS:
                raise InputError(
                    f'player {name!r}: {key} has no shell for {word}: write ["sh", "-c", "…"]'
                ).at(key)
    plain["source"], inputs = file_inputs(archive)
    plain["version"] = plain.pop("commit", None) or f"sha256:{plain['source'][:16]}"
    return inputs


def require_willing(members: list[Member]) -> None:
    """Refuses shipped code if any worker does, since any worker may get any task.

    A worker that joins later makes the same check itself.
    """
    if hosts := sorted({it.host for it in members if it.shipped_code == "refuse"}):
        raise InputError(
            f"the workers on {', '.join(hosts[:10])} do not allow shipped code: their owner can "
            "start them with `plyworks worker --shipped-code allow`, or `sandbox`"
        )


def _without(characters: str, what: str) -> AfterValidator:
    def check(text: str) -> str:
        if any(character in text for character in characters):
            raise ValueError(f"{text!r:.60} cannot have {what}")
        return text

    return AfterValidator(check)


def _refuse_clock_as_time(time: Any) -> Any:
    if isinstance(time, str):
        raise ValueError(
            f"{time!r:.40} is not a number of seconds for each move, such as 0.5, without quotes. "
            'For a base and an increment, write clock = "3+2"'
        )
    return time


# Protocols count in milliseconds, and a wait for a bot must fit the system's timers.
_Wait = Annotated[float, Field(ge=0.001, le=MAX_SECONDS)]
MoveSeconds = Annotated[_Wait, BeforeValidator(_refuse_clock_as_time)]
Clock = Annotated[str, Field(max_length=100)]  # How it reads depends on the game.
ReturnSeconds = Annotated[float, Field(ge=0, le=MAX_SECONDS)]
RandomPlies = Annotated[int, Field(ge=0, le=1000)]
Variety = Annotated[int, Field(ge=0, le=PROVED)]
_Limit = Annotated[int, Field(ge=1, le=10**7)]
_Name = Annotated[str, Field(min_length=1, max_length=60)]
_Protocol = Literal["engine", "random", "ugi", "uci", "pi2c"]
_Word = Annotated[str, Field(max_length=32_000), _without("\0", "a null character")]
_Line = Annotated[str, Field(max_length=4_000), _without("\0\r\n", "more than one line")]
_Variable = Annotated[str, Field(min_length=1, max_length=200), _without("=\0", "a = in its name")]


class PlayerSpecification(Specification):
    """One player. It is our engine, unless it has `random`, or a key that names a bot."""

    name: _Name = option("The player's name in the results.", ...)
    type: _Protocol | None = option("Another name for the key protocol.")
    protocol: _Protocol | None = option(
        "The kind of player, or the protocol that a bot speaks.",
        usual="ugi for a command, or uci in chess",
    )
    random: bool = option("The player moves at random.", False)

    # The random mover has no use for limits, but they do no harm.
    depth: Depth | None = option(
        "Plies to search for each move. The first limit reached ends a search.",
        suggested=4,
        players="engine random ugi named",
    )
    nodes: Nodes | None = option(
        "Nodes to search for each move.", suggested=10_000, players="engine random ugi named"
    )
    time: MoveSeconds | None = option(
        "Seconds for each move. With no limit, a PI2C bot gets 3 s and any other bot 1 s.",
        suggested=0.1,
    )
    clock: Clock | None = option("A clock, such as 3+2 or 40/60, instead of a time for each move.")

    table_mb: TableMegabytes | None = option(
        "The largest size of its transposition table, in MB.", usual=128, players="engine"
    )
    book: str | None = option(
        "A book's path, or the name or job ID of one in the cluster. A file travels with the job.",
        local=True,
        players="engine",
    )
    book_data: str | None = option("A book to play from.", file="base64", players="engine")
    weights: str | None = option(
        "Weights from `plyworks train`. The file travels with the job.",
        file="base64",
        players="engine",
    )
    variety: Variety | None = option(
        "It picks evenly among the moves within this score of the best, until it has proved the "
        "result.",
        usual=0,
        players="engine",
    )
    random_plies: RandomPlies | None = option(
        "It moves at random during the game's first so many plies.", usual=0, players="engine"
    )

    bot: _Name | None = option("A name from the workers' own list of bots.", players="named")
    command: Annotated[list[_Word], Field(min_length=1, max_length=200)] | None = option(
        "The program and arguments that start the bot.", local=True, players="ugi pi2c"
    )
    python: Annotated[str, Field(max_length=500), AfterValidator(python_target)] | None = option(
        "A Python function or class that chooses the moves, as module:name.",
        local=True,
        players="ugi",
    )
    cwd: _Word | None = option(
        "The command's folder.", usual="the file's folder", local=True, players="ugi pi2c"
    )
    env: dict[_Variable, _Word] | None = option(
        "A table of more variables for the command.", local=True, players="ugi pi2c"
    )
    source: str | None = option(
        "A folder of code to ship with the job.", local=True, players="ugi pi2c"
    )
    include: list[str] | None = option(
        "Paths or patterns in the source to ship even though git ignores them.",
        local=True,
        players="ugi pi2c",
    )
    git: str | None = option(
        "The path or URL of a repository to ship instead.", local=True, players="ugi pi2c"
    )
    rev: str | None = option("The revision to ship.", usual="HEAD", local=True, players="ugi pi2c")
    source_data: str | None = option(
        "The packed folder or revision.", local=True, players="ugi pi2c"
    )
    commit: Annotated[str, Field(pattern="^[0-9a-f]{40,64}$")] | None = option(
        "The commit that was packed.", local=True, players="ugi pi2c"
    )
    build: Annotated[list[_Word], Field(min_length=1, max_length=200)] | None = option(
        "A command that builds the shipped code, once on each host.", local=True, players="ugi pi2c"
    )
    build_timeout: _Wait | None = option(
        "Seconds that the build may take.", usual=600, players="ugi pi2c"
    )
    build_network: bool = option(
        "In its sandbox, the build may use the network.", False, local=True, players="ugi pi2c"
    )
    bench: Annotated[list[_Word], Field(min_length=1, max_length=200)] | None = option(
        "A command whose node count must be the same on every host that builds the shipped code.",
        local=True,
        players="ugi pi2c",
    )
    bench_nodes: Annotated[int, Field(ge=0, lt=10**18)] | None = option(
        "The count that the bench must give.", usual="the first host's", players="ugi pi2c"
    )
    bench_timeout: _Wait | None = option(
        "Seconds that the bench may take.", usual=60, players="ugi pi2c"
    )
    origin: Literal["url", "http"] | None = option(
        "Set for code that is not from the submitter's machine.", local=True, players="ugi pi2c"
    )
    address: str | None = option(
        "The HOST:PORT at which a running bot listens.", local=True, players="pi2c"
    )
    runner_port: Annotated[int, Field(ge=1, le=65_535)] | None = option(
        "The port at which a bot subscribes, if Plyworks starts it.",
        usual=RUNNER_PORT,
        local=True,
        players="pi2c",
    )
    isolated: bool | None = option(
        "Start a bot that has a fixed port in its own network namespace.",
        usual="true on Linux",
        local=True,
        players="pi2c",
    )
    subscribed_as: Annotated[str, Field(min_length=1, max_length=LONGEST_OWN_NAME)] | None = option(
        "The name by which the bot finds its seat in a state.",
        usual="its subscription's",
        players="pi2c named",
    )
    return_timeout: ReturnSeconds | None = option(
        "Seconds that games wait for a bot that no longer answers at its address.",
        usual=0,
        players="pi2c named",
    )
    subscribed: bool = option("The bot entered by subscribing.", False, players="pi2c")
    options: Annotated[dict[_Line, _Line], Field(max_length=MAX_OPTIONS)] | None = option(
        "A table of a bot's UGI options, or of our engine's search parameters.",
        local=True,
        players="engine ugi",
    )
    margin: Annotated[float, Field(ge=0, le=3600)] | None = option(
        "Seconds by which it may overrun its time or clock.",
        usual="0.2 (UGI) or 0.3 (PI2C)",
        players="ugi pi2c named",
    )
    lives: Annotated[int, Field(ge=1, le=100)] | None = option(
        "Lives for each game. A bad or late move costs one.", usual=3, players="pi2c named"
    )
    timeout: _Wait | None = option(
        "Seconds for a move that has only a depth or node limit.", usual=60, players="ugi named"
    )
    start_timeout: _Wait | None = option(
        "Seconds that the bot may take to start and answer.",
        usual="20, or 5 for an address",
        players="ugi pi2c named",
    )
    quit_timeout: _Wait | None = option(
        "Seconds that the bot may take to exit after quit.", usual=5, players="ugi named"
    )
    restart: bool = option("Start a new process for every game.", False, players="ugi pi2c named")
    memory_mb: _Limit | None = option(
        "The limit on the bot's resident memory, in MB.", players="ugi pi2c named"
    )
    threads: _Limit | None = option("The limit on the bot's threads.", players="ugi pi2c named")
    processes: _Limit | None = option("The limit on the bot's processes.", players="ugi pi2c named")
    sandbox: bool | None = option(
        "Run the bot in a sandbox.", usual="true for source or git", players="ugi pi2c named"
    )

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str) -> str:
        if not name.strip() or not name.isprintable():
            raise ValueError(f"{name!r} cannot be a name: use printable characters on one line")
        return name.strip()

    @field_validator("type", "protocol", mode="before")
    @classmethod
    def _fold_case(cls, word: Any) -> Any:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("command", "build", "bench", mode="before")
    @classmethod
    def _split_command(cls, command: Any) -> Any:
        if isinstance(command, str):
            return shlex.split(command)
        if isinstance(command, list):
            return [str(word) if type(word) is int else word for word in command]
        return command

    @field_validator("bench", mode="before")
    @classmethod
    def _refuse_count_as_bench(cls, bench: Any) -> Any:
        """OpenBench gives this name to the count."""
        if str(bench).strip().isdecimal():
            raise ValueError(
                f'bench is a command, such as "./bot bench": write bench_nodes = {bench!s:.20}'
            )
        return bench

    @field_validator("address", mode="before")
    @classmethod
    def _check_address(cls, address: Any) -> Any:
        return str(Address.parse(str(address))) if type(address) in (str, int) else address

    @field_validator("options", "env", mode="before")
    @classmethod
    def _write_values(cls, table: Any) -> Any:
        return as_texts(table) if isinstance(table, dict) else table

    @model_validator(mode="after")
    def _check_keys_belong_together(self) -> Self:
        said = {self.type, self.protocol, "random" if self.random else None} - {None}
        if len(said) > 1:
            raise ValueError(f"{self.name!r} cannot be both {' and '.join(sorted(map(str, said)))}")
        if self.book is not None and (self.book_data or not is_book_name(self.book)):
            raise ValueError(f"{self.name!r}: a book's path works only in a file or from Python")
        if self.source or self.git or self.rev or self.include:
            raise ValueError(f"{self.name!r}: a source's path works only in a file or from Python")
        of_a_build = (self.build, self.build_timeout, self.build_network, self.commit, self.origin)
        if self.source_data is None and any(of_a_build):
            raise InputError(f"{self.name!r}: build needs a source or git to build").at("build")
        if self.bench and self.source_data is None:
            raise InputError(f"{self.name!r}: bench needs a source or git to build").at("bench")
        for key in ("bench_nodes", "bench_timeout"):
            if getattr(self, key) is not None and not self.bench:
                raise InputError(
                    f'{self.name!r}: {key} needs a command to run, such as bench = "./bot bench"'
                ).at(key)
        if self.source_data is not None and not (self.command or self.python):
            raise ValueError(f"{self.name!r} has a source, and needs the command that starts it")
        if self.python and said:
            raise InputError(f"{self.name!r} is a Python player: leave out its protocol").at(
                "python"
            )
        nature = "named" if self.kind == "bot" and self.bot is not None else self._speaks
        trait = _TAKES_KEYS_OF.get(nature, nature)
        strangers = {key for key, it in self.having("players").items() if trait not in it.split()}
        strangers |= {"command", "depth", "nodes"} if nature == "python" else {"python"}
        who = f"{self.name!r} is {_NATURES[nature]}"
        if stray := next((key for key in self._given() if key in strangers), None):
            left_out = {*strangers, *_NAMING_KEYS, *FILLED_IN_BY_US}
            own = ", ".join(key for key in type(self).model_fields if key not in left_out)
            stray = stray.removesuffix("_data")
            raise InputError(f"{who}, which takes no {stray!r}: its keys are {own}").at(stray)
        if self.kind == "bot" and not (self.command or self.python or self.address or self.bot):
            needed = "a command or an address" if self._speaks == "pi2c" else "a command"
            raise ValueError(f"{who}, and needs {needed}")
        if self.command and not self.command[0].strip():
            raise ValueError(f"{self.name!r} has a command that names no program")
        if self.time is not None and self.clock is not None:
            raise ValueError(f"{self.name!r} has both a time for each move and a clock: keep one")
        return self

    @property
    def kind(self) -> Kind:
        return cast(Kind, self._speaks) if self._speaks in ("engine", "random") else "bot"

    def for_game(self, game: Game) -> Self:
        """The same player, with the protocol and the clock as this game understands them."""
        settled: dict[str, str] = {}
        if self.command and self._speaks == "ugi" and not (self.type or self.protocol):
            settled["protocol"] = game.protocol
        if self.clock is not None:
            with self._blamed("clock"):
                settled["clock"] = standard_clock(self.clock, game.clocks_in_seconds)
        return self.model_copy(update=settled)

    def describe(self) -> dict[str, Any]:
        """Describes the player for results.

        Others may read those, so local details are left out.
        """
        private = {*self.having("local"), *self.having("file"), *_NAMING_KEYS}
        about = {"name": self.name, "type": "bot" if self._speaks == "named" else self._speaks}
        book: dict[str, Any] = {"has_book": True} if self.book_data or self.book else {}
        book |= {"book": self.book.lower()} if self.book else {}
        return about | {k: v for k, v in self._given().items() if k not in private} | book

    def to_player(
        self, game: Game, match: bool = False, seats: int | None = None
    ) -> tuple[Player, dict[str, bytes]]:
        """Returns the `Player` that tasks hold, and the entries to add to the job's input."""
        return self.for_game(game)._to_player(game, match, seats)

    def _to_player(
        self, game: Game, match: bool, seats: int | None
    ) -> tuple[Player, dict[str, bytes]]:
        if self.kind == "random":
            return {"name": self.name, "kind": "random"}, {}
        plain = {key: value for key, value in self._given().items() if key not in _NAMING_KEYS}
        if self.kind == "engine" and not plain.keys() & _LIMITS:
            raise InputError(
                f"player {self.name!r} needs a limit: give it a depth, nodes, a time or a clock "
                "(or `random = true`, or a bot's command)",
                code="limit_needed",
                player=self.name,
            ).at("name")
        if self._speaks == "pi2c" and (match or not has_pi2c(game)):
            raise InputError(
                f"player {self.name!r} speaks PI2C, which has only single rounds of {pi2c_games()}"
            ).at("name")
        if self.python:
            plain |= {"protocol": "ugi", "command": python_command(self.python)}
        elif self._speaks == "named" and game.protocol != "ugi":
            plain["protocol"] = game.protocol  # Unless the workers' list says otherwise.
        elif self._speaks in ("ugi", "uci", "pi2c"):
            plain["protocol"] = self._speaks
        if "clock" in plain:
            control, moves = parse_players_clock(plain["clock"])
            plain |= {"clock": list(control)} | ({"clock_moves": moves} if moves else {})
        if plain.pop("subscribed", False):
            plain["has_played"] = True
        inputs: dict[str, bytes] = {}
        if "source_data" in plain:
            inputs = ship(plain, self.name)
        if self.book:
            plain["book"] = PINNED + self.book.lower()
        if "book_data" in plain:
            with placed("book"):
                plain["book"], inputs = file_inputs(self._read_book(plain.pop("book_data"), game))
        if self.kind == "engine" and self.options:
            with self._blamed("options"):
                read_parameters(game, self.options)
        if self.weights is not None:
            with self._blamed("weights"):
                weights = decode_weights(self.weights, game, *filter(None, [seats]))
            plain["weights"], inputs = weights.digest, inputs | weights_inputs(weights)
        return cast(Player, {"name": self.name, "kind": self.kind} | plain), inputs

    @contextmanager
    def _blamed(self, key: str) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"player {self.name!r}: {error}").at(key) from None

    def _read_book(self, data: str, game: Game) -> bytes:
        try:
            content = base64.b64decode(data, validate=True)
        except ValueError:
            raise InputError(f"player {self.name!r}: book_data is not Base64") from None
        with Book.from_bytes(content, name=f"the book of player {self.name!r}") as book:
            book.require(game)
            book.require_readable()
        return content

    def _given(self) -> dict[str, Any]:
        given = self.model_dump(exclude_defaults=True)
        if self.source_data is None and not self.sandbox:  # Only shipped code has one by default.
            given.pop("sandbox", None)
        return given

    @property
    def _speaks(self) -> str:
        if said := self.type or self.protocol or ("random" if self.random else None):
            return said
        if self.bot is not None:
            return "named"
        if self.python:
            return "python"
        return "pi2c" if self.address else "ugi" if self.command else "engine"
