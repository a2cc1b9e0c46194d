"""Checks where a job's games begin, and lays those openings out as its input."""

from collections.abc import Hashable, Sequence
from random import Random
from typing import NamedTuple

from plyworks.inputs.lists import Listed, ListReader, count_entries
from plyworks.inputs.where import Line, Where
from plyworks.kinds.tournament.specification import MAX_OPENINGS, GamesSpecification
from plyworks.records.reading import count_records, holds_records, recorded_openings
from plyworks_engine.api.capabilities import ThreeSeats
from plyworks_engine.api.game import Game
from plyworks_engine.errors import InputError, placed
from plyworks_workers.protocol import records
from plyworks_workers.tournaments.openings import CHUNK


class Start(NamedTuple):
    """Only texts and numbers are kept, since a suite's positions would take much memory."""

    position: str
    moves: str
    seats: int
    key: Hashable  # Of the position after the moves.
    rotations: int


class Starts(NamedTuple):
    seats: int
    lines: list[Start]  # Empty where the workers make the setups.
    notes: Sequence[str] = ()  # On how their file was read.

    def cut_to(self, needed: int) -> "Starts":
        return self._replace(lines=self.lines[:needed])

    def inputs(self) -> dict[str, bytes]:
        return listed_inputs([(it.position, it.moves) for it in self.lines])

    def different(self) -> int:
        """How many different positions the games can begin from."""
        return sum({it.key: it.rotations for it in self.lines}.values())


def listed_inputs(listed: Sequence[tuple[str, str]]) -> dict[str, bytes]:
    """Each opening is a position, and the moves from it."""
    firsts = range(0, len(listed), CHUNK)
    return {f"openings:{i // CHUNK}": records.pack(listed[i : i + CHUNK]) for i in firsts}


def open_where(spec: GamesSpecification) -> tuple[Game, Where]:
    where = spec.where()
    if not isinstance(spec.armies, str):
        where = where._replace(armies=None)
    declared = where.game_class()
    if spec.match and where.rules is None:
        where = where._replace(rules=declared.match_rules)
    game = where.open_game()
    if spec.match and declared.match_rules not in (None, game.variant.rules):
        message = f"match is for {game.title} under the {game.match_rules} rules"
        raise InputError(message).at("match")
    return game, where


def read_starts(spec: GamesSpecification, game: Game, where: Where, default: str) -> Starts:
    """`default` is the named openings to take when the specification says nothing of them."""
    is_fixed = bool(where.position or where.moves)
    notes: list[str] = []
    if spec.opening_plies is not None and spec.listed_openings is None:
        raise InputError(
            "opening_plies cuts the openings of a file or a list: random_plies adds random moves"
        ).at("opening_plies")
    if spec.listed_openings is not None:
        lines = _listed(spec.listed_openings, game, where, spec.seats, notes, spec.opening_plies)
        if spec.shuffle:
            Random(spec.seed).shuffle(lines)
    elif spec.openings == "random-setups" and is_fixed:
        raise InputError(
            "openings: random setups cannot begin from a given position or moves: leave one out, "
            "or use random plies for variety"
        ).at("openings")
    elif is_fixed or where.armies or (spec.openings or default) == "start":
        line = where.line()
        with placed(spec.start_key):
            lines = [_playable(line, spec.seats)]
    else:
        return _random_setups(game, spec.seats or game.seat_counts[0])
    return Starts(lines[0].seats, lines, notes)


def random_plies_of(
    spec: GamesSpecification, game: Game, where: Where, seats: int, given: int | None
) -> int:
    if given is not None:
        return given
    is_random = spec.openings in (None, "random-setups") and not (where.position or where.moves)
    return game.opening_plies(seats) if is_random else 0


def _random_setups(game: Game, seats: int) -> Starts:
    if seats not in game.seat_counts:
        counts = " or ".join(map(str, game.seat_counts))
        raise InputError(f"seats must be {counts} in {game.title}, not {seats}").at("seats")
    with placed("roster"):  # It may be too dear for any army.
        game.random_setup(Random(0), seats)
    return Starts(seats, [])


def _listed(
    given: Listed,
    game: Game,
    where: Where,
    seats: int | None,
    notes: list[str],
    plies: int | None = None,
) -> list[Start]:
    start = where.reached() if where.position or where.moves or where.armies else None
    lines = []
    with placed("openings"):
        if holds_records(given):
            if (count := count_records(game, given)) > MAX_OPENINGS:
                raise InputError(f"there are {count:,} games; the limit is {MAX_OPENINGS:,}")
            entries = recorded_openings(game, given, notes, plies)
        else:
            if (count := count_entries(given)) > MAX_OPENINGS:
                raise InputError(f"there are {count:,} openings; the limit is {MAX_OPENINGS:,}")
            entries = ListReader(game, notes, start).read(given)
        for number, line in entries:
            try:
                lines.append(_playable(_cut(line, plies), seats))
            except InputError as error:
                raise error.at(line=number) from None
            seats = lines[-1].seats
        if not lines:
            raise InputError("there is no position or move list on any line of the openings")
    return lines


def _cut(line: Line, plies: int | None) -> Line:
    if plies is None or len(line.moves) <= plies:
        return line
    return Line.play(line.positions[0], line.moves[:plies])


def _playable(line: Line, seats: int | None) -> Start:
    position = line.positions[-1]
    if position.outcome is not None:
        hint = ". To use only its first moves, set opening_plies" * bool(line.moves)
        raise InputError(
            f"the game is already over in {position.text!r}: nothing is left to play{hint}"
        )
    if seats not in (None, position.seats):
        raise InputError(f"this start has {position.seats} seats, and the job has {seats}")
    first = line.positions[0]
    rotations = 3 if not line.moves and ThreeSeats.of(first).rotated(1) else 1
    moves = " ".join(line.moves)
    return Start(first.text, moves, first.seats, position.repetition_key, rotations)
