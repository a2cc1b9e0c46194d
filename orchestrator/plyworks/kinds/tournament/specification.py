"""A tournament's options, and the mistakes that can be seen in them alone."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from plyworks.jobs.refusals import place_name
from plyworks.jobs.specification import (
    Depth,
    GameSpecification,
    Nodes,
    Seed,
    Specification,
    Texts,
    meant_key,
    option,
    require_known_keys,
)
from plyworks.kinds.tournament.tie_breaks import TIE_BREAKS, USUAL_TIE_BREAKS
from plyworks.players.specification import (
    Clock,
    MoveSeconds,
    PlayerSpecification,
    RandomPlies,
    ReturnSeconds,
)
from plyworks_engine.errors import InputError
from plyworks_engine.games import fault_of, game_class, titles
from plyworks_engine.values.scores import PROVED
from plyworks_workers.players.clocks import standard_clock
from plyworks_workers.players.settings import LOOPBACK, RUNNER_PORT

_Count = Annotated[int, Field(ge=1, le=100_000)]
_NEEDS = {
    "win_moves": "win_score",
    "resign_moves": "resign_score",
    "draw_moves": "draw_score",
    "draw_after": "draw_score",
}

Format = Literal["round-robin", "gauntlet", "swiss", "knockout", "sprt"]
NAMED_OPENINGS = ("random-setups", "start")
DEFAULT_PAIRS = {"round-robin": 10, "gauntlet": 10, "swiss": 1, "knockout": 2, "sprt": 20_000}

DEFAULT_EXTRA_PAIRS = 2

MAX_CONTESTANTS = 500
MAX_GAMES = 10**9
MAX_OPENINGS = 200_000

_Elo = Annotated[float, Field(ge=-2000, le=2000)]
_Risk = Annotated[float, Field(ge=1e-9, lt=0.5)]


class AdjudicationSpecification(Specification):
    win_score: Annotated[int, Field(ge=1, le=PROVED)] | None = option(
        "A seat wins once it scores at least this, and all others at most its negative."
    )
    win_moves: _Count = option("The moves in a row, by each seat, that must meet win_score.", 3)
    resign_score: Annotated[int, Field(ge=1, le=PROVED)] | None = option(
        "One of two seats loses once its own score is at most the negative of this."
    )
    resign_moves: _Count = option("The moves in a row that must meet resign_score.", 3)
    draw_score: Annotated[int, Field(ge=0, le=PROVED)] | None = option(
        "The game is drawn once every seat's score is within this of 0."
    )
    draw_moves: _Count = option("The moves in a row, by each seat, that must meet draw_score.", 8)
    draw_after: Annotated[int, Field(ge=0, le=100_000)] = option(
        "The first ply at which draw_score applies: after the opening, or in chess from move 1.", 40
    )
    max_plies: _Count | None = option("The game is drawn this many plies after the opening.")
    proof_nodes: Nodes | None = option(
        "Before each move, our engine searches this many nodes. A proved result ends the game."
    )

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        for key in self.model_dump(exclude_defaults=True):
            if key in _NEEDS and not self.gives(_NEEDS[key]):
                raise InputError(f"{key} needs a {_NEEDS[key]}").at(key)
        if not any(map(self.gives, (*_NEEDS.values(), "max_plies", "proof_nodes"))):
            raise ValueError(
                "give a win_score, a resign_score, a draw_score, max_plies or proof_nodes"
            )
        return self


class GamesSpecification(GameSpecification):
    """What tournaments, tunes and self-play share."""

    openings: Texts | None = option(
        "The word random-setups or start, a book's file or name, or a file of positions, moves or "
        "games.",
        metavar="FILE",
        group="Where",
    )
    shuffle: bool = option("Take listed openings in a seeded random order.", False)
    opening_plies: RandomPlies | None = option(
        "Use only the first so many moves of each listed opening."
    )
    seats: Annotated[int, Field(ge=2, le=3)] | None = option(
        "The number of seats in a random setup. Given armies or positions imply their own.", usual=2
    )
    match: str | None = option(
        "Each game is a match of this length, which scores 1 for its winner.", metavar="LENGTH"
    )
    depth: Depth | None = option("Plies to search for each move.", suggested=4)
    nodes: Nodes | None = option("Nodes to search for each move.")
    time: MoveSeconds | None = option("Seconds for each move.", metavar="SECONDS", suggested=0.1)
    seed: Seed = option("Decides every random choice.", 1)
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = option("The job's title.")

    def options(self) -> dict[str, Any]:
        kept = super().options().items()
        return {name: it for name, it in kept if name not in ("openings", "players")}

    @property
    def listed_openings(self) -> str | list[str] | None:
        """A list, or a file's text."""
        return None if self.openings in NAMED_OPENINGS else self.openings

    def source_notes(self) -> list[str]:
        players: list[Entrant] = getattr(self, "players", [])
        return [note for it in players for note in it.source_notes or ()]

    def terms(self) -> dict[str, Any]:
        """Its part of the workers' `Setup`."""
        given = self.model_dump(include={"adjudication", "log", "scale_clocks"})
        if (rules := given.get("adjudication")) and not rules["resign_score"]:
            del rules["resign_score"], rules["resign_moves"]  # Unused rules do not change a job.
        return {name: it for name, it in given.items() if it}

    @model_validator(mode="after")
    def _has_no_terms_at_odds(self) -> Self:
        if self.match and getattr(self, "adjudication", None):
            message = "adjudication is for single games: a round's points depend on how it ends"
            raise InputError(message).at("adjudication")
        if self.time and getattr(self, "clock", None):
            raise InputError("time and clock cannot go together: keep one").at("time")
        return self

    @field_validator("name")
    @classmethod
    def _check_name(cls, name: str | None) -> str | None:
        if name is not None and not name.isprintable():
            raise ValueError("use printable characters on one line")
        return name

    @field_validator("openings")
    @classmethod
    def _check_named_openings(cls, given: Any) -> Any:
        return (
            choose(given, NAMED_OPENINGS) if isinstance(given, str) and "\n" not in given else given
        )

    @field_validator("clock", check_fields=False)
    @classmethod
    def _check_clock(cls, given: str | None, checked: ValidationInfo) -> str | None:
        name = checked.data.get("game", "").strip().lower()
        if given is None or fault_of(name):
            return given
        return standard_clock(given, game_class(name).clocks_in_seconds)

    @field_validator("match", mode="before")
    @classmethod
    def _check_match(cls, given: Any, checked: ValidationInfo) -> Any:
        name = checked.data.get("game", "").strip().lower()
        if given is None or fault_of(name):
            return given and str(given)  # An error about the game says more.
        game = game_class(name)
        if not game.match_lengths:
            others = titles(lambda it: it.match_lengths)
            raise ValueError(f"{game.title} has no matches: they are for {others}")
        by_points = {str(points): length for length, points in game.match_lengths.items()}
        return choose(by_points.get(str(given), given), game.match_lengths)


class SprtSpecification(Specification):
    elo0: _Elo = option("The first player's lead in Elo under the null hypothesis, H0.", 0)
    elo1: _Elo = option("The first player's lead in Elo under the alternative hypothesis, H1.", 10)
    alpha: _Risk = option("The risk of accepting H1 when H0 is true.", 0.05)
    beta: _Risk = option("The risk of accepting H0 when H1 is true.", 0.05)
    model: Literal["logistic", "normalized"] = option("The Elo scale of elo0 and elo1.", "logistic")

    @field_validator("model", mode="before")
    @classmethod
    def _check_model(cls, given: Any) -> str:
        return choose("normalized" if given == "normalised" else given, ("logistic", "normalized"))

    @model_validator(mode="after")
    def _has_bounds_in_order(self) -> Self:
        if self.elo0 >= self.elo1:
            message = f"elo0 ({self.elo0:g}) must be less than elo1 ({self.elo1:g})"
            raise InputError(message).at("elo0" if "elo0" in self.model_fields_set else "elo1")
        return self


class Subscription(Specification):
    """PI2C bots that enter by themselves, at the submitter's machine."""

    bots: Annotated[int, Field(ge=1, le=MAX_CONTESTANTS)] | None = option(
        "How many bots to wait for."
    )
    wait: Annotated[float, Field(gt=0, le=86_400)] | None = option("The most seconds to wait.")
    host: str = option("The address at which to listen for them.", LOOPBACK, metavar="ADDRESS")
    port: Annotated[int, Field(ge=0, le=65_535)] = option(
        "The port at which they subscribe.", RUNNER_PORT
    )
    return_timeout: ReturnSeconds = option("Seconds that games wait for a bot that has left.", 60)

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.bots is None and self.wait is None:
            raise ValueError("say how many `bots` to wait for, or how long to `wait`")
        return self


_Note = Annotated[str, Field(max_length=1000)]


class Entrant(PlayerSpecification):
    """A player, perhaps with an army that it keeps in every game."""

    army: Annotated[str, Field(max_length=40)] | None = option("The player's army in every game.")
    source_notes: Annotated[list[_Note], Field(max_length=10)] | None = option(
        "What its owner should know of what was packed.", local=True
    )

    def player(self, defaults: Mapping[str, Any]) -> PlayerSpecification:
        """`defaults` are the limits for a player that has none of its own and can use them."""
        if self.depth or self.nodes or self.time or self.clock or self.kind == "random":
            defaults = {}
        elif self.describe()["type"] in ("pi2c", "python"):
            defaults = {key: it for key, it in defaults.items() if key in ("time", "clock")}
        return PlayerSpecification.check({**defaults, **self._given()})

    def _given(self) -> dict[str, Any]:
        own = ("army", "source_notes")
        return {key: value for key, value in super()._given().items() if key not in own}


class TournamentSpecification(GamesSpecification):
    armies: Texts | None = option(  # type: ignore[assignment]
        "The armies that start every game. A list makes the armies the contestants.",
        group="Where",
    )
    format: Format = option("Who meets whom.", "round-robin", metavar="NAME")
    pairs: Annotated[int, Field(ge=1, le=MAX_GAMES // 2)] | None = option(
        "How many openings each pairing plays, each from every seat. A Swiss plays this many in "
        "each round, and an SPRT at most this many.",
        usual="{round-robin}, or {swiss} in a Swiss, {knockout} in a knockout and {sprt:,} in an "
        "SPRT".format_map(DEFAULT_PAIRS),
    )
    rounds: Annotated[int, Field(ge=1, le=100)] | None = option(
        "The number of rounds in a Swiss.", usual="log₂ of the players"
    )
    tie_breaks: Texts | None = option(
        f"The rules that rank players with equal points, in order: any of {', '.join(TIE_BREAKS)}.",
        usual="the format's own",
        metavar="RULE,…",
    )
    seeding: Annotated[str, Field(min_length=1, max_length=60)] | None = option(
        "For a knockout: the job whose standings give the seeds.",
        usual="the players' order",
        metavar="ID",
    )
    extra_pairs: Annotated[int, Field(ge=0, le=100)] | None = option(
        "The most pairs that a knockout adds when two players are level.", usual=DEFAULT_EXTRA_PAIRS
    )
    random_plies: RandomPlies | None = option(
        "Random moves after each opening.", usual="0, or the game's own after a random setup"
    )
    on_failure: Literal["fail", "forfeit"] = option(
        "Whether a bot that cannot start fails the job, or forfeits its games.",
        "fail",
        metavar="WORD",
    )
    clock: Clock | None = option("A clock, such as 3+2 or 40/60, instead of a time for each move.")
    scale_clocks: bool = option("Divide times and clocks by each host's speed.", False)
    adjudication: AdjudicationSpecification | None = option("A table of when to end games early.")
    log: bool = option("Keep the bots' protocol messages and standard error.", False)
    sprt: SprtSpecification | None = option("A table of the test's bounds and risks.")
    players: Annotated[list[Entrant], Field(max_length=MAX_CONTESTANTS)] = option(
        "A table for each player. A player with no limits of its own takes the tournament's, "
        "though a PI2C bot or a Python player takes only the time or clock.",
        [],
    )

    @classmethod
    def check(cls, fields: Mapping[str, Any]) -> Self:
        fields = dict(fields)
        # The SPRT's keys may also stand among the others.
        loose = {key: fields.pop(key) for key in SprtSpecification.model_fields if key in fields}
        if loose and isinstance(sprt := fields.get("sprt", {}), Mapping):
            if twice := min(loose.keys() & sprt.keys(), default=None):
                raise InputError(f"{twice} is given twice: keep the one in [sprt]").at(twice)
            fields["sprt"] = {**loose, **sprt}
        known = [*cls.model_fields, *SprtSpecification.model_fields]
        require_known_keys(fields, known)
        if (sprt := fields.get("sprt")) is not None:
            if not isinstance(sprt, Mapping):
                message = "sprt must be a table: write [sprt], then elo0 = 0 and elo1 = 10"
                raise InputError(message).at("sprt")
            require_in_place(sprt, SprtSpecification.model_fields, known, "[sprt]", "sprt")
        if isinstance(table := fields.get("adjudication"), Mapping):
            own = AdjudicationSpecification.model_fields
            require_in_place(table, own, known, "[adjudication]", "adjudication")
        players = fields.get("players", [])
        if not isinstance(players, list | tuple) or not all(isinstance(p, dict) for p in players):
            message = "players must be a list of tables: begin each with [[players]]"
            raise InputError(message).at("players")
        known.remove("armies")  # In a player, that is a misspelt `army`.
        for index, entry in enumerate(players):
            header = "the first [[players]]"
            require_in_place(entry, Entrant.model_fields, known, header, "players", index)
        try:
            return super().check(fields | {"players": list(players)})
        except InputError as error:
            if error.key in [("sprt", key) for key in loose]:
                error.key = error.key[1:]
            raise

    @field_validator("format", mode="before")
    @classmethod
    def _check_format(cls, given: Any) -> str:
        return choose("knockout" if given == "knock-out" else given, get_args(Format))

    @field_validator("tie_breaks")
    @classmethod
    def _check_tie_breaks(cls, given: str | list[str] | None) -> list[str] | None:
        words = re.split("[,;]", given) if isinstance(given, str) else given
        if words is None:
            return None
        chosen = (choose(it.replace("–", "-"), TIE_BREAKS) for it in words if it.strip())
        return list(dict.fromkeys(chosen))

    @field_validator("on_failure", mode="before")
    @classmethod
    def _check_on_failure(cls, given: Any) -> str:
        return choose(given, ("fail", "forfeit"))

    @model_validator(mode="after")
    def _has_only_keys_of_its_format(self) -> Self:
        if self.sprt and self.format != "sprt":
            message = f'sprt: its bounds need format = "sprt", and this is a {self.format}'
            raise InputError(message).at("sprt")
        if self.rounds and self.format != "swiss":
            message = f"rounds is for a Swiss: the length of a {self.format} is its pairs"
            raise InputError(message).at("rounds")
        for key in ("seeding", "extra_pairs"):
            if self.gives(key) and self.format != "knockout":
                raise InputError(f"{key} is for a knockout, and this is a {self.format}").at(key)
        if self.gives("tie_breaks") and self.format not in USUAL_TIE_BREAKS:
            message = f"tie_breaks are for a round robin or a Swiss, and this is a {self.format}"
            raise InputError(message).at("tie_breaks")
        return self


class TournamentExtension(Specification):
    pairs: Annotated[int, Field(ge=1, le=MAX_GAMES // 2)] | None = option("The new total.")
    rounds: Annotated[int, Field(ge=1, le=100)] | None = option("A Swiss's new total.")
    add: Annotated[list[Entrant], Field(max_length=MAX_CONTESTANTS)] | None = option(
        "More [[players]].", file="players"
    )
    without_hosts: Texts | None = option(
        "Hosts whose games are played anew: names with commas between them, or the word flagged.",
        metavar="NAMES",
    )


def require_in_place(
    table: Mapping[str, Any], own: Iterable[str], outer: list[str], header: str, *path: str | int
) -> None:
    """In TOML, a key that is added at the end of the file falls into the last table."""
    for key in table:
        meant = None if key in own else meant_key(key, [*own, *outer])
        if meant in outer and meant not in own:
            what = "is a key" if meant == key else f"may mean {meant!r}, a key"
            raise InputError(
                f"{place_name(path)}: {key!r:.60} {what} of the tournament: move it above {header}"
            ).at(*path, str(key)[:60])


def choose(given: object, choices: Iterable[str]) -> str:
    choices = list(choices)
    word = re.sub(r"[\s_]+", "-", given.strip().lower()) if isinstance(given, str) else ""
    if word in choices:
        return word
    close = get_close_matches(word[:60], choices, n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise ValueError(f"{given!r:.60} is not one of {', '.join(choices)}{hint}")
