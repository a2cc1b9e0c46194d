"""Reads an analyst's `info` lines into findings, and checks their moves against the rules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyworks_engine.api.game import Position
from plyworks_engine.errors import InputError
from plyworks_engine.values.findings import Finding
from plyworks_workers.protocol.mate_claims import LARGEST_ESTIMATE, claim_score

_LONGEST_NUMBER = 18
_LONGEST_LINE = 256  # Plies.
# Some engines write these after the pv.
_KEYWORDS = frozenset(
    {"depth", "seldepth", "time", "nodes", "multipv", "score", "nps", "hashfull", "tbhits", "wdl"}
)


class Info(NamedTuple):
    rank: int  # Its `multipv` number.
    score: int
    is_exact: bool
    depth: int
    nodes: int
    pv: list[str]  # As it was written.


def read_info(line: str) -> Info | None:
    """None unless it is an `info` line with a score."""
    words = line.partition(" string ")[0].split()
    if words[:1] != ["info"] or "score" not in words:
        return None
    pv: list[str] = []
    if "pv" in words:
        start = words.index("pv")
        pv = words[start + 1 :]
        if not _KEYWORDS.isdisjoint(pv):
            pv = pv[: next(index for index, it in enumerate(pv) if it in _KEYWORDS)]
        del words[start : start + 1 + len(pv)]
    following = dict(zip(words, words[1:], strict=False))  # noqa: RUF007

    def number(word: str) -> int | None:
        text = following.get(word, "").partition(".")[0]
        digits = text[1:] if text[:1] in ("+", "-") else text
        is_number = digits.isascii() and digits.isdigit() and len(digits) <= _LONGEST_NUMBER
        return int(text) if is_number else None

    if (moves := number("mate")) is not None:
        score = claim_score(moves)
    elif (estimate := number("cp")) is not None:
        score = max(-LARGEST_ESTIMATE, min(estimate, LARGEST_ESTIMATE))
    else:
        return None
    is_exact = "lowerbound" not in words and "upperbound" not in words
    depth, nodes = max(0, min(number("depth") or 0, 999)), max(number("nodes") or 0, 0)
    return Info(number("multipv") or 1, score, is_exact, depth, nodes, pv[:_LONGEST_LINE])


class SearchOutput:
    """The lines of one search. Only the last few are parsed, since there may be thousands."""

    def __init__(self, position: Position) -> None:
        self.position = position
        self.lines: list[str] = []
        self.illegal_line = ""  # What was wrong with a pv that had to be cut short.

    def findings(self, best_move: str | None, most: int) -> list[Finding]:
        """Up to `most`, each for another move, the best first. None if no line has a score.

        Without `best_move` the search is still running, and its latest line stands for it.
        """
        lines = self.lines[:]
        if (best := self._principal(lines, best_move)) is None:
            return []
        nodes = next(_latest_first(lines)).nodes
        found = [self._finding(best, nodes)]
        if best_move and found[0].pv[:1] != (best_move,):
            found = [found[0]._replace(pv=(best_move,))]
        others: list[Finding] = []
        seen = {found[0].pv[:1], ()}
        for info in _latest_first(lines) if most > 1 else ():
            if len(others) == most - 1:
                break
            # A first line of an earlier depth only shows that the engine changed its mind.
            is_another = info.rank > 1 or bool(others)
            if is_another and info.is_exact and (it := self._finding(info, 0)).pv[:1] not in seen:
                seen.add(it.pv[:1])
                others.append(it)
        return found + sorted(others, key=lambda it: it.score)[::-1]

    def _principal(self, lines: Sequence[str], best_move: str | None) -> Info | None:
        """The last exact line, unless the engine has turned to another move since."""
        passed: list[Info] = []
        for info in _latest_first(lines):
            if info.rank == 1:
                passed.append(info)
                if info.is_exact:
                    break
        passed = passed[-1:] + passed[:-1]
        fitting = (it for it in passed if best_move is None or it.pv[:1] == [best_move])
        return next(fitting, passed[0] if passed else None)

    def _finding(self, info: Info, nodes: int) -> Finding:
        return Finding(info.score, self._legal_part(info.pv), info.depth, None, None, nodes, False)

    def _legal_part(self, written: list[str]) -> tuple[str, ...]:
        position, moves = self.position, []
        for word in written:
            try:
                moves.append(position.parse_move(word))
            except InputError as error:
                if position.outcome is None:  # Engines play on past draws that end our games.
                    self.illegal_line = str(error)
                break
            if len(moves) < len(written):
                position = position.after(moves[-1])
        return tuple(moves)


def _latest_first(lines: Sequence[str]) -> Iterator[Info]:
    return filter(None, map(read_info, reversed(lines)))
