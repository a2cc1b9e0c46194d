"""Reads and writes the longer lines: `position`, `go`, `info`, `option` and `setoption`."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from plyworks_engine.api.game import Game
from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import MAX_DEPTH, Finding, Limits
from plyworks_engine.values.scores import PROVED, WIN
from plyworks_workers.players.clocks import thinking_time
from plyworks_workers.players.record import Value

_GO_NUMBER = re.compile(r"depth|nodes|mate|movetime|movestogo|(?:p[123]|w|b)(?:time|inc)")
_UGI_WORDS = {"wtime": "p1time", "btime": "p2time", "winc": "p1inc", "binc": "p2inc"}
_NUMBER = re.compile(r"[+-]?[0-9]{1,18}(?:\.[0-9]{0,18})?")
# The line that most engines end a search with. It is read at every move, so it has a short cut.
_USUAL_INFO = re.compile(
    r"info depth (\d{1,3})(?: seldepth \d+)?(?: multipv 1)? score cp (-?\d{1,18}) nodes (\d{1,18})"
    r"(?: (?:nps|hashfull|tbhits|time) \d+)* pv (?!.*(?:bound|mate|multipv))",
    re.ASCII,
)
_OPTION = re.compile(r"name (.+?)(?: type .*)?", re.IGNORECASE)
_SETTING = re.compile(r"name\s+(.{1,100}?)(?:\s+value(?:\s+(.*))?)?", re.IGNORECASE)


class Go(NamedTuple):
    numbers: dict[str, int]  # By their words. Times are in milliseconds.
    is_infinite: bool
    ignored: list[str]
    moves: list[str]  # After `searchmoves`, as they were typed.

    def limits(self, seat: int, overhead: float) -> Limits:
        """`overhead` is the seconds that an answer is expected to lose on its way."""
        numbers, budgets = self.numbers, []
        if "movetime" in numbers:
            movetime = numbers["movetime"] / 1000
            budgets.append(max(movetime - overhead, movetime / 2, 0.001))
        # With only the rivals' clocks given, the shortest is a better guide than none.
        clocks = [value for word, value in numbers.items() if re.fullmatch(r"p.time", word)]
        if clocks:
            remaining = numbers.get(f"p{seat}time", min(clocks)) / 1000 - overhead
            increment, moves_to_go = numbers.get(f"p{seat}inc", 0), numbers.get("movestogo", 0)
            budgets.append(thinking_time(remaining, increment / 1000, max(moves_to_go, 0)))
        return Limits(
            min(max(numbers["depth"], 1), MAX_DEPTH) if "depth" in numbers else None,
            max(numbers["nodes"], 1) if "nodes" in numbers else None,
            min(budgets, default=None),
        )


def read_go(words: Sequence[str]) -> Go:
    """`go` alone searches until `stop`. Unknown words are skipped, unless nothing else is there."""
    ignored: list[str] = []
    numbers, is_infinite = {}, not words
    moves: list[str] = []
    others, rest = ignored, iter(words)
    for typed in rest:
        word = typed.lower()
        if _GO_NUMBER.fullmatch(word):
            value = next(rest, "")
            if not _NUMBER.fullmatch(value):
                raise InputError(f"go {word} needs a number, not {excerpt(value, 30)}")
            numbers[_UGI_WORDS.get(word, word)], others = int(value.partition(".")[0]), ignored
        elif word == "infinite":
            is_infinite, others = True, ignored
        elif word == "searchmoves":
            others = moves
        else:
            others.append(typed if others is moves else word)
    if "mate" in numbers:
        numbers.setdefault("depth", 2 * numbers["mate"] - 1)
    is_infinite = is_infinite or bool(moves and not numbers)
    go = Go(numbers, is_infinite, ignored, moves)
    if not is_infinite and go.limits(1, 0) == Limits():
        raise InputError("go needs depth, nodes, movetime, p1time and p2time, or infinite")
    return go


def read_option_name(text: str) -> str | None:
    """Parses the name from the text that follows `option`."""
    found = _OPTION.fullmatch(" ".join(text[:1000].split()))
    return found[1] if found else None


def read_setting(text: str) -> tuple[str, str]:
    """The name and the value that follow `setoption`."""
    found = _SETTING.fullmatch(text.strip())
    if found is None:
        raise InputError("write setoption name NAME value VALUE")
    return found[1], found[2] or ""


def write_position(game: Game, origin: str, moves: str) -> str:
    """Formats a `position` line. `origin` is a position's text, and spaces part the `moves`."""
    start = "startpos" if origin == game.start_text else f"fen {origin}"
    return f"position {start} moves {moves}" if moves else f"position {start}"


def write_info(finding: Finding, seconds: float, rank: int | None = None) -> str:
    """Formats an `info` line. `rank` is its `multipv` number, from 1."""
    place = f" multipv {rank}" if rank else ""
    score = f"cp {finding.score}"
    if finding.plies is not None and finding.proved in ("win", "loss"):
        moves = (finding.plies + 1) // 2
        score = f"mate {moves if finding.proved == 'win' else -moves}"
    speed = int(finding.nodes / max(seconds, 0.001))
    return (
        f"info depth {finding.depth}{place} score {score} nodes {finding.nodes} "
        f"time {int(1000 * seconds)} nps {speed} pv {' '.join(finding.pv)}"
    )


def read_best_move(line: str) -> str:
    """The move of a `bestmove` line, as it was written."""
    return " ".join(line.partition(" ponder")[0].split()[1:])


def principal_value(lines: Sequence[str]) -> Value | None:
    """The last value of the principal variation among a search's `info` lines."""
    return next(filter(None, map(read_value, reversed(lines))), None)


def read_value(line: str) -> Value | None:
    """The score of an `info` line, if it is exact and belongs to the principal variation."""
    if usual := _USUAL_INFO.match(line):
        depth, score, nodes = map(int, usual.groups())
        return Value(max(-PROVED, min(score, PROVED)), depth, nodes)
    words = list(takewhile("string".__ne__, line.split()))

    def number(word: str) -> int | None:
        following = words[words.index(word) + 1 :][:1] if word in words else []
        if following and _NUMBER.fullmatch(following[0]):
            return int(following[0].partition(".")[0])
        return None

    if words[:1] != ["info"] or "score" not in words:
        return None
    if {"lowerbound", "upperbound"} & {*words} or ("multipv" in words and number("multipv") != 1):
        return None
    if (moves := number("mate")) is not None:
        # UGI counts a seat's own moves, so with passes or three seats the plies are a guess.
        score = max(WIN - 2 * moves + 1, PROVED) if moves > 0 else min(-WIN - 2 * moves, -PROVED)
    elif (estimate := number("cp")) is not None:
        score = max(-PROVED, min(estimate, PROVED))
    else:
        return None
    return Value(score, max(0, min(number("depth") or 0, 999)), max(0, number("nodes") or 0))
