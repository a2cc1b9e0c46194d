"""Checks where a job's games begin, and lays those openings out as its input."""

from random import Random
from typing import NamedTuple

from plyworks.inputs.text_files import meaningful_lines
from plyworks.inputs.where import Line, Where, listed_lines
from plyworks.tournaments.specification import GamesSpecification
from plyworks_engine.errors import InputError
from plyworks_engine.game import Game
from plyworks_engine.games.kamisado.match import LENGTHS
from plyworks_engine.games.specdescent.armies import ARMY_SIZE
from plyworks_engine.games.specdescent.game import SpecDescent
from plyworks_workers.queue import records
from plyworks_workers.tournaments.openings import CHUNK

MAX_OPENINGS = 200_000


class Starts(NamedTuple):
    seats: int
    lines: list[Line]  # Empty where the workers make the setups.

    def cut_to(self, needed: int) -> "Starts":
        return self._replace(lines=self.lines[:needed])

    def inputs(self) -> dict[str, bytes]:
        listed = [(line.positions[0].text, " ".join(line.moves)) for line in self.lines]
        firsts = range(0, len(listed), CHUNK)
        return {f"openings:{i // CHUNK}": records.pack(listed[i : i + CHUNK]) for i in firsts}

    def different(self) -> int:
        """How many different positions the games can begin from."""
        weights = {
            line.positions[-1].text: 3 if not line.moves and line.positions[0].rotated(1) else 1
            for line in self.lines
        }
        return sum(weights.values())


def open_where(spec: GamesSpecification) -> tuple[Game, Where]:
    where = spec.where()
    if not isinstance(spec.armies, str):
        where = where._replace(armies=None)
    if spec.match and where.rules is None and where.game.strip().lower() == "kamisado":
        where = where._replace(rules="official")
    game = where.open_game()
    if spec.match and game.identity != "kamisado/official":
        raise InputError('match is for Kamisado with rules = "official"')
    return game, where


def match_target(spec: GamesSpecification) -> int | None:
    return LENGTHS[spec.match] if spec.match else None


def read_starts(spec: GamesSpecification, game: Game, where: Where, default: str) -> Starts:
    """`default` is the named openings to take when the specification says nothing of them."""
    is_fixed = bool(where.position or where.moves)
    if isinstance(spec.openings, list):
        lines = _listed(spec.openings, game, where, spec.seats)
        if spec.shuffle:
            Random(spec.seed).shuffle(lines)
    elif spec.openings == "random-setups" and is_fixed:
        raise InputError(
            "openings: random setups cannot begin from a given position or moves: leave one out, "
            "or use random_plies for variety"
        )
    elif is_fixed or where.armies or (spec.openings or default) == "start":
        lines = [_playable(where.line(), spec.seats)]
    else:
        return _random_setups(game, spec.seats or 2)
    return Starts(lines[0].positions[0].seats, lines)


def seats_for_army(army: str) -> int:
    return 3 if sum(map(str.isalpha, army)) == ARMY_SIZE[3] else 2


def _random_setups(game: Game, seats: int) -> Starts:
    if isinstance(game, SpecDescent):
        game.random_setup(Random(0), seats)  # A roster may be too dear for any army.
    elif seats != 2:
        raise InputError(f"seats must be 2 in Kamisado, not {seats}")
    return Starts(seats, [])


def _listed(texts: list[str], game: Game, where: Where, seats: int | None) -> list[Line]:
    numbered = list(meaningful_lines(texts))
    if len(numbered) > MAX_OPENINGS:
        raise InputError(f"openings: there are {len(numbered):,}; the limit is {MAX_OPENINGS:,}")
    start = where.reached() if where.position or where.moves or where.armies else None
    lines = []
    try:
        for number, line in listed_lines(game, numbered, start):
            try:
                _playable(line, seats)
            except InputError as error:
                raise InputError(f"line {number}: {error}") from None
            seats = line.positions[0].seats
            lines.append(Line(line.moves, [line.positions[0], line.positions[-1]]))
    except InputError as error:
        raise type(error)(f"openings, {error}") from None
    if not lines:
        raise InputError("openings: there is no position or move list on any line")
    return lines


def _playable(line: Line, seats: int | None) -> Line:
    position = line.positions[-1]
    if position.outcome is not None:
        raise InputError(f"the game is already over in {position.text!r}: nothing is left to play")
    if seats not in (None, position.seats):
        raise InputError(f"this start has {position.seats} seats, and the job has {seats}")
    return line
