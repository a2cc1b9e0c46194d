"""Stockfish against itself on two workers, and under fastchess on the same two cores.

fastchess is github.com/Disservin/fastchess, and `--fastchess` is its program. Both sides play each
of 200 random openings of 8 plies from both seats. Our time runs from the submission to the result,
on a cluster that is already up. The sides take turns, and the median ratio counts.
"""

import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import chess.pgn

from benchmarks.harness import Figure, Options, cluster
from plyworks import Client
from tests.support.engines import STOCKFISH

_SEED = 2_701
_OPENING_PLIES = 8
_CLOCK = "1+0.01"


class Match(NamedTuple):
    title: str
    nodes: tuple[int, int]
    least_speed: float | None = None
    adjudication: dict[str, int] | None = None
    flags: str = ""  # The same adjudication, for fastchess.


_DRAW = {"draw_after": 68, "draw_moves": 4, "draw_score": 30, "max_plies": 160}
_DRAW_FLAGS = "-draw movenumber=34 movecount=4 score=30 -maxmoves 80"
_MATCHES = (
    Match("1,000 nodes against 500", (1000, 500), least_speed=0.95),
    Match("1 node against 1", (1, 1), least_speed=0.85),
    Match(
        "with draws and one-sided resignation",
        (1000, 500),
        adjudication=_DRAW | {"resign_score": 600, "resign_moves": 3},
        flags=f"{_DRAW_FLAGS} -resign movecount=3 score=600",
    ),
    Match(
        "with draws and two-sided resignation",
        (1000, 500),
        adjudication=_DRAW | {"win_score": 600, "win_moves": 3},
        flags=f"{_DRAW_FLAGS} -resign movecount=3 score=600 twosided=true",
    ),
)


class Played(NamedTuple):
    seconds: float
    elo: float
    games: set[tuple[str, str, str]]  # White's name, the moves and the result.


def measure(options: Options) -> Iterator[Figure]:
    stockfish = shutil.which(STOCKFISH)
    if stockfish is None:
        print("  Stockfish is not installed, so nothing is measured.")
        return
    pairs, rival = options.size(200, 2), options.fastchess
    with tempfile.TemporaryDirectory() as folder, cluster() as client:
        book = Path(folder, "openings.pgn")
        book.write_text("\n\n".join(_openings(pairs)))
        race = _Race(client, stockfish, book, pairs)
        race.ours(_MATCHES[1], pairs=2)  # The workers import chess.
        for match in _MATCHES:
            rounds = [
                (race.ours(match), race.theirs(rival, match) if rival else None)
                for _ in range(options.size(3, 1))
            ]
            yield from _figures(match, 2 * pairs, rounds)

        timed = race.request([{}, {}], pairs=options.size(100, 1), clock=_CLOCK)
        result = client.tournament(timed).result()
        lost = sum(host["time_losses"] for host in result["hosts"])
        yield Figure(f"losses on time in {result['games']} games at {_CLOCK}", lost, at_most=0)


def _openings(count: int) -> Iterator[str]:
    random, seen = Random(_SEED), set[str]()
    while len(seen) < count:
        board = chess.Board()
        while board.ply() < _OPENING_PLIES and not board.is_game_over():
            board.push(random.choice(sorted(board.legal_moves, key=str)))
        if not board.is_game_over() and board.epd() not in seen:
            seen.add(board.epd())
            yield str(chess.pgn.Game.from_board(board))


class _Race(NamedTuple):
    client: Client
    stockfish: str
    book: Path
    pairs: int

    def request(self, limits: list[dict[str, int]], **keys: Any) -> dict[str, Any]:
        named = zip("ab", limits, strict=True)
        players = [{"name": name, "command": [self.stockfish], **it} for name, it in named]
        return {"game": "chess", "openings": str(self.book), "players": players, **keys}

    def ours(self, match: Match, pairs: int | None = None) -> Played:
        limits = [{"nodes": it} for it in match.nodes]
        request = self.request(limits, pairs=pairs or self.pairs, adjudication=match.adjudication)
        started = time.perf_counter()
        job = self.client.tournament(request)
        result = job.result()
        seconds = time.perf_counter() - started
        results = {1: "1-0", 2: "0-1", None: "1/2-1/2"}
        games = {
            (it["players"][0], " ".join(it["moves"]), results[it["winner"]]) for it in job.games()
        }
        return Played(seconds, result["head_to_head"]["elo"], games)

    def theirs(self, program: Path, match: Match) -> Played:
        command = [str(program.resolve()), "-openings", f"file={self.book.name}", "format=pgn"]
        for name, nodes in zip("ab", match.nodes, strict=True):
            command += ["-engine", f"cmd={self.stockfish}", f"name={name}", f"nodes={nodes}"]
        command += f"-rounds {self.pairs} -repeat -concurrency 2 {match.flags}".split()
        command += ["-pgnout", "file=games.pgn", "append=false"]
        started = time.perf_counter()
        report = subprocess.check_output(command, cwd=self.book.parent, text=True)
        seconds = time.perf_counter() - started
        games = set()
        with self.book.with_name("games.pgn").open() as file:
            while game := chess.pgn.read_game(file):
                moves = " ".join(map(str, game.mainline_moves()))
                games.add((game.headers["White"], moves, game.headers["Result"]))
        return Played(seconds, float(re.findall(r"^Elo: (\S+)", report, re.MULTILINE)[-1]), games)


def _figures(
    match: Match, games: int, rounds: list[tuple[Played, Played | None]]
) -> Iterator[Figure]:
    ours, theirs = rounds[0]
    seconds = statistics.median(it.seconds for it, _ in rounds)
    yield Figure(f"{match.title}, {games} games", games / seconds, "games/s")
    if theirs is None:
        return
    same = 100 * len(ours.games & theirs.games) / len(ours.games | theirs.games)
    yield Figure("  games that are fastchess's, move for move", same, "%", at_least=100)
    # As in Fishtest, and unlike fastchess, we count 0.001 pairs of a kind that never came.
    gap = abs(ours.elo - theirs.elo)
    yield Figure(f"  distance from fastchess's {theirs.elo:.2f} Elo", gap, "Elo", at_most=0.05)
    speed = statistics.median(rival.seconds / it.seconds for it, rival in rounds if rival)
    yield Figure("  speed over fastchess's", speed, "×", at_least=match.least_speed)
