"""What a job of games keeps for its planner and its report, and how it is put together."""

from collections.abc import Iterator, Sequence
from typing import Any, NotRequired, TypedDict

from plyworks.kinds.tournament.openings import Starts
from plyworks.kinds.tournament.specification import MAX_GAMES, GamesSpecification
from plyworks.store.jobs import Submission
from plyworks_engine.api.game import Game, Variant
from plyworks_engine.errors import InputError
from plyworks_engine.games.fingerprints import fingerprint_of
from plyworks_workers.books.file import Book
from plyworks_workers.books.in_cluster import PINNED
from plyworks_workers.players.outside.program import Program
from plyworks_workers.players.settings import Player
from plyworks_workers.protocol import records
from plyworks_workers.protocol.files import read_file
from plyworks_workers.tournaments.schedule import SETUP, Schedule, Setup


class Participants(TypedDict):
    """Who plays, and whom."""

    format: str
    names: list[str]
    described: list[dict[str, Any]]  # The players, for results.
    players: list[Player]
    armies: list[str] | None
    tables: list[list[int]]
    schedule: Schedule
    pairs: int  # At each table, in each round.
    rounds: int
    sprt: dict[str, Any] | None
    knockout: NotRequired[dict[str, Any]]  # Its `seeds` and `extra_pairs`.


def assemble(
    kind: str,
    title: str,
    spec: GamesSpecification,
    game: Game,
    field: Participants,
    starts: Starts,
    random_plies: int,
    files: dict[str, bytes],
) -> Submission:
    schedule, openings_needed = field["schedule"], field["pairs"] * field["rounds"]
    total, needed = count_games(schedule, openings_needed), starts.cut_to(openings_needed)
    kept = starts if kind == "tournament" else needed  # An extension may need more openings.
    players = field["players"]
    setup = Setup(
        schedule=list(schedule),
        tables=field["tables"],
        players=players,
        armies=field["armies"],
        seed=spec.seed,
        listed_openings=len(kept.lines),
        random_plies=random_plies,
        target=game.match_lengths[spec.match] if spec.match else None,
        keeps_scores=kind == "selfplay",
        seeds_by_table=len(field["tables"]) > 1,
        distinct_openings=True,
        fair_for_three=schedule.seats == 3 and random_plies > 0,
        pi2c_setups=not kept.lines and any(it.get("protocol") == "pi2c" for it in players),
    )
    is_varied = random_plies or not (starts.lines or field["armies"])
    settings = {
        **{key: value for key, value in field.items() if key not in ("players", "tables")},
        "variant": game.variant,
        "about": {"game": game.name, **game.describe()},
        "has_own_roster": spec.roster is not None,
        "title": spec.name,
        "options": spec.options(),
        "seed": spec.seed,
        "match": spec.match,
        "listed_openings": 0 if is_varied else len(kept.lines),
        "different_openings": None if is_varied else max(needed.different(), 1),
        "programs": list(map(program_of, players)),
    }
    if len(kept.lines) > len(needed.lines):
        settings["all_openings"] = kept.different()
    inputs = {SETUP: records.pack({**spec.terms(), **setup})} | kept.inputs() | files
    job = Submission(kind, spec.name or title, total, settings, inputs)
    return job.noting([*starts.notes, *spec.source_notes(), *book_notes(game, players, files)])


def book_notes(game: Game, players: Sequence[Player], files: dict[str, bytes]) -> Iterator[str]:
    for player in players:
        if "book" in player and not player["book"].startswith(PINNED):
            with Book.from_bytes(read_file(player["book"], files.get)) as book:
                is_other = book.fingerprint != str(fingerprint_of(game, player.get("weights")))
                if is_other and book.about.type != "proof" and not book.analyst:
                    yield (
                        f"The book of {player['name']!r:.70} was not made with that player's "
                        "weights and pruning, so only its proofs count. `plyworks book extend` "
                        "values it again."
                    )


def program_of(player: Player) -> str | None:
    """What chooses a player's moves, for the job's fingerprint. None is our engine as shipped."""
    if player["kind"] == "engine":
        return player.get("weights")
    if "command" in player and "version" not in player:
        return Program(player).version() or ""
    return player.get("version", "")


def count_games(schedule: Schedule, openings: int) -> int:
    total = openings * schedule.tables * schedule.games_a_pair
    if total > MAX_GAMES:
        raise InputError(
            f"pairs: that makes {total:,} games, and a job has at most {MAX_GAMES:,}"
        ).at("pairs")
    return total


def game_title(variant: Variant, words: Sequence[str]) -> str:
    game = variant.game if variant.rules is None else f"{variant.game} ({variant.rules})"
    return ", ".join([game, *words])
