"""Reading EPD and PGN suites, against python-chess's own readers.

Ours is the whole check of a tournament, which also refuses impossible and finished positions.
"""

import io
import time
from collections.abc import Callable, Iterator
from random import Random

import chess
import chess.pgn

from benchmarks.harness import Figure, Options
from plyworks import kinds

_PLIES = 16
_PLAYERS = [{"name": name, "random": True} for name in "ab"]


def measure(options: Options) -> Iterator[Figure]:
    random = Random(1)
    boards = [_opening(random) for _ in range(options.size(20_000, 20))]
    epd = "".join(f'{it.epd()} hmvc {it.halfmove_clock}; id "suite";\n' for it in boards)
    pgn = "".join(f"{chess.pgn.Game.from_board(it)}\n\n" for it in boards)
    _prepare(chess.STARTING_FEN + "\n")  # Imports what it needs.
    for name, text, theirs in [("EPD lines", epd, _read_epd), ("PGN games", pgn, _read_pgn)]:
        seconds = _seconds(_prepare, text)
        yield Figure(f"{name} checked as openings", len(boards) / seconds, "a second")
        ratio = _seconds(theirs, text) / seconds
        yield Figure(f"{name}, against python-chess only reading them", ratio, "×", at_least=1)


def _opening(random: Random) -> chess.Board:
    """Its first half has few choices, since a real suite's games share their first moves."""
    board = chess.Board()
    while len(board.move_stack) < _PLIES:
        moves = list(board.legal_moves)
        board.push(random.choice(moves[:3] if len(board.move_stack) < _PLIES // 2 else moves))
        if board.is_game_over():
            board.reset()
    return board


def _prepare(text: str) -> None:
    kinds.prepare("tournament", {"game": "chess", "players": _PLAYERS, "openings": text})


def _read_epd(text: str) -> None:
    for line in text.splitlines():
        chess.Board.from_epd(line)


def _read_pgn(text: str) -> None:
    file = io.StringIO(text)
    while chess.pgn.read_game(file):
        pass


def _seconds(read: Callable[[str], None], text: str) -> float:
    began = time.process_time()
    read(text)
    return max(time.process_time() - began, 1e-9)
