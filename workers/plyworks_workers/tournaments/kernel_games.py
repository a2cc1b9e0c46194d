"""Plays a task's games in the compiled loop, and writes them as the referee's would be stored.

A shallow game takes a few microseconds, so what is done for each game here must take as few.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from plyworks_engine.api.game import Game, Position
from plyworks_engine.search import game_loop
from plyworks_engine.values.findings import Limits
from plyworks_engine.whole_games import Deal, Played, Player, Words
from plyworks_workers.players.errors import PlayerError
from plyworks_workers.players.game_runner import GameRunner
from plyworks_workers.players.record import TOO_LONG, Value
from plyworks_workers.players.spot_check import Disagreement, SearchCheck, refereed
from plyworks_workers.protocol.context import Context
from plyworks_workers.tournaments.distinct_openings import Opening
from plyworks_workers.tournaments.schedule import Seating
from plyworks_workers.tournaments.stored import StoredGame, scorers_of

Writer = Callable[[int], str]  # Gives a kernel's move in standard notation.

_CHECKED_EVERY = 500  # Games, from a task's first.
_COLUMNS = {"scores": game_loop.SCORE, "depths": game_loop.DEPTH, "nodes": game_loop.NODES}


class Fixtures(NamedTuple):
    """Each field has an item for each game. Games that share an item should share the object."""

    indexes: Sequence[int]
    seatings: Sequence[Seating]
    openings: Sequence[Opening]
    lines: Words | None  # The kernel's random moves, if the openings are only their start.


class KernelGames:
    def __init__(self, context: Context, runner: GameRunner, game: Game, only_scores: bool) -> None:
        self.nodes = 0
        self._context, self._runner, self._game = context, runner, game
        self._loop = context.engine().game_loop(game)
        self._kept = ["scores"] if only_scores else list(_COLUMNS)
        self._searches = SearchCheck(context)
        self._count = 0

    def play(self, fixtures: Fixtures, seconds: float) -> list[StoredGame]:
        """The first so many games, and at least one."""
        openings, start = _numbered(fixtures.openings)
        seatings, lineup = _numbered(fixtures.seatings)
        starts = [it.position for it in openings]
        lineups = [self._lineup(it, starts[0]) for it in seatings]
        deal = Deal(starts, lineups, start, lineup, fixtures.lines)
        writers: list[Writer] = [partial(self._loop.kernel.write_move, it) for it in starts]
        if len(writers) == 1:
            writers = [_remembering(self._loop.kernel.write_move, starts[0])]
        stored = []
        for played in self._loop.play(deal, seconds):
            self._context.raise_if_stopped()
            nodes = int(played.plies[:, game_loop.NODES].sum())
            self.nodes += nodes
            self._searches.earn(nodes)
            games = self._write(fixtures, played, [writers[it] for it in start[played.span]])
            self._check(fixtures, deal, played, games)
            stored += games
        return stored

    def _lineup(self, seating: Seating, start: Position) -> list[Player]:
        return [
            Player(self._runner.tuning(it, start), Limits(it.get("depth"), it.get("nodes")))
            for it in seating.players
        ]

    def _write(self, fixtures: Fixtures, played: Played, writers: list[Writer]) -> list[StoredGame]:
        moves = played.plies[:, game_loop.MOVE].tolist()
        columns = [(name, played.plies[:, _COLUMNS[name]].tolist()) for name in self._kept]
        # TOO_LONG is -1. Without the kernel's reasons, `_check` fills in the referee's.
        reasons = [*(self._loop.kernel.reasons or [""]), TOO_LONG]
        endings = played.games[:, [game_loop.END, game_loop.SCORERS, game_loop.REASON]].T.tolist()
        seatings, openings = fixtures.seatings[played.span], fixtures.openings[played.span]
        games, row = [], 0
        for (contestants, _, about), (start, before, _), write, drawn, end, scorers, reason in zip(
            seatings, openings, writers, _drawn_plies(fixtures, played), *endings, strict=True
        ):
            text, opening_plies = (
                " ".join([*before, *map(write, moves[row:end])]),
                len(before) + drawn,
            )
            extras: dict[str, Any] = about.copy()
            for name, column in columns:
                extras[name] = [None] * opening_plies + column[row + drawn : end]
            games.append(
                StoredGame(
                    contestants, start, text, opening_plies, scorers, reasons[reason], extras
                )
            )
            row = end
        return games

    def _check(
        self, fixtures: Fixtures, deal: Deal, played: Played, games: list[StoredGame]
    ) -> None:
        sample = range(-self._count % _CHECKED_EVERY, len(games), _CHECKED_EVERY)
        self._count += len(games)
        for place in sample if self._loop.kernel.reasons else range(len(games)):
            game, number = games[place], played.first + place
            opening, moves = fixtures.openings[number], game.moves.split()
            position = opening.position
            try:
                drawn = moves[len(opening.moves) : game.opening_plies]
                moves = moves[game.opening_plies :]
                positions, outcome = refereed(position, drawn, moves)
                if not self._loop.kernel.reasons:
                    game = games[place] = game._replace(reason=outcome.reason)
                due = scorers_of(outcome.winner, outcome.drawn_seats), outcome.reason
                if due != (game.scorers, game.reason):
                    raise Disagreement(
                        f"after {game.moves} from {game.start!r} the kernel gives "
                        f"{_ending(game.scorers, game.reason)}, and the referee {_ending(*due)}"
                    )
                if place in sample:
                    end = played.games[place, game_loop.END]
                    values = played.plies[end - len(moves) : end, list(_COLUMNS.values())].tolist()
                    lineup = deal.lineups[deal.lineup[number]]
                    for at, move, value in zip(positions, moves, values, strict=True):
                        self._searches.repeat(at, lineup[at.seat - 1], move, Value(*value))
            except Disagreement as error:
                raise PlayerError(
                    f"the referee of {self._game.title} disagrees with its kernel about game "
                    f"{fixtures.indexes[number]}: {error}. This is a fault in the game's code"
                ) from None


@lru_cache(maxsize=1)
def _remembering(write_move: Callable[[Position, int], str], start: Position) -> Writer:
    return cache(partial(write_move, start))


def _numbered(items: Sequence[Any]) -> tuple[list[Any], list[int]]:
    """The different objects, and each item's place among them."""
    identities = list(map(id, items))
    different = dict(zip(identities, items, strict=True))
    places = {identity: place for place, identity in enumerate(different)}
    return list(different.values()), list(map(places.__getitem__, identities))


def _drawn_plies(fixtures: Fixtures, played: Played) -> list[int]:
    if fixtures.lines is None:
        return [0] * len(played.games)
    counts: list[int] = (fixtures.lines[played.span] != 0).sum(axis=1).tolist()
    return counts


def _ending(scorers: int, reason: str) -> str:
    seats = [str(it + 1) for it in range(scorers.bit_length()) if scorers >> it & 1]
    return f"the point to seat {' and '.join(seats) or 'none'} ({reason})"
