"""Cuts a file of standard PGN into games, and plays their moves.

python-chess's own reader passes over whatever it cannot read, so a mistyped move would vanish. It
also ends a game at a blank line, and does not count lines.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from plyworks.inputs.where import Line
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.movetext import RESULT, main_line
from plyworks_engine.api.replay import numbered
from plyworks_engine.errors import InputError

_QUOTE = '["“”]'
# Many programs leave the quotes in a value unescaped, so the value ends only at the bracket.
_TAG = re.compile(rf"[^\[]*+\[[ \t]*+(\w++)[ \t]*+{_QUOTE}(.*?){_QUOTE}[ \t]*+\]")
_TAG_LINES = re.compile(r"(?:\[(?:.*?\"\](?=[ \t]*+[{\d*])|.*)\s*+(?:[%;#].*\s*+)*+)*+")
_MOVETEXT = re.compile(r"(?:[^{\[;%#]++|\{[^}]*+\}?|(?:;|%|(?<!\S)#).*|#)*+")
_NEXT_GAME = re.compile(r'\n\[(?:Event|White|Result) "')
_FIRST_TAG = re.compile(r"^[ \t]*\[", re.MULTILINE)
_FIRST_MOVE = re.compile(r"^[ \t]*1\.[ \t]*[a-hN][a-h]?[34]\b", re.MULTILINE)
_KEPT_POSITIONS = 50_000
_UNCLAIMED = ("fifty moves", "insufficient material")  # People play on after these draws.


class PgnGame(NamedTuple):
    number: int  # In its file, from 1.
    line: int
    tags: dict[str, str]  # By their names in lower case.
    moves: str  # The main line, with its line breaks.
    moves_line: int


def count_games(text: str) -> int:
    """Without reading them. A game that lacks both of these tags is not counted."""
    return max(text.count('[Event "'), text.count('[Result "'))


def split_games(text: str) -> Iterator[PgnGame]:
    tag = _FIRST_TAG.search(text)
    offset = tag.end() - 1 if tag else len(text)
    if untagged := _FIRST_MOVE.search(text, 0, offset):  # Anything else there is a title.
        offset = untagged.start()
    line, number = text.count("\n", 0, offset) + 1, 0
    while offset < len(text):
        head = _match(_TAG_LINES, text, offset)
        body = _match(_MOVETEXT, text, offset + len(head))
        moves_line = line + head.count("\n")
        try:
            for game in _games(number + 1, line, head, moves_line, body):
                number = game.number
                yield game
        except InputError as error:
            raise in_game(error, number + 1).at(line=error.line) from None
        offset, line = offset + len(head) + len(body), moves_line + body.count("\n")


def in_game(error: InputError, number: int) -> InputError:
    return error.reworded(f"game {number}: {error.cause}")


def _match(pattern: re.Pattern[str], text: str, offset: int) -> str:
    found = pattern.match(text, offset)
    return found[0] if found else ""


def _games(number: int, line: int, head: str, moves_line: int, body: str) -> Iterator[PgnGame]:
    """The game with these tags, and any that follow it without tags."""
    tags = _tags(head, line)
    if swallowed := _NEXT_GAME.search(body):  # By a comment that was never closed.
        body = body[: swallowed.start()]
    try:
        *ended, rest = RESULT.split(main_line(body))
    except InputError as error:
        raise error.at(line=moves_line + (error.line or 1) - 1) from None
    if not ended and tags.get("result", "*") not in ("*", "", "?"):
        raise InputError(
            "its moves do not end with its result, so it may be cut short: if it is whole, add "
            f"{tags['result']:.20} after them"
        ).at(line=line)
    for place, moves in enumerate([*ended, rest] if rest.strip() or not ended else ended):
        if place:
            line, tags = moves_line + moves[: -len(moves.lstrip()) or None].count("\n"), {}
            if not _FIRST_MOVE.match(moves.lstrip()):
                raise InputError(
                    f"{moves.strip()!r:.40} follows the result of the game before: begin a game "
                    "with its tags, and put a comment in braces"
                ).at(line=line)
        yield PgnGame(number + place, line, tags, moves, moves_line)
        moves_line += moves.count("\n")


def _tags(head: str, first: int) -> dict[str, str]:
    tags: dict[str, str] = {}
    for number, text in enumerate(head.split("\n"), start=first):
        if (found := _tags_on(text[:10_000])) is None:
            raise InputError('cannot read the tag: write it as [Name "value"]').at(line=number)
        for name, value in found:
            if name in tags and name in ("event", "fen"):
                message = f"it has a second {name} tag: end each game with its result, or *"
                raise InputError(message).at(line=number)
            tags[name] = value
    return tags


@lru_cache(maxsize=1024)  # Most lines of a suite's tags are the same in every game.
def _tags_on(line: str) -> list[tuple[str, str]] | None:
    if not line.lstrip().startswith("["):
        return []
    tags, offset = [], 0
    while found := _TAG.match(line, offset):  # A search would begin again at every bracket.
        tags.append((found[1].lower(), re.sub(r'\\(["\\])', r"\1", found[2]).strip()))
        offset = found.end()
    return tags or None


class Player:
    """Plays the games of one file. The first moves that they share are played only once.

    With `ends_only`, which is quicker, a line may lack the positions between its ends.
    """

    def __init__(self, game: Game, ends_only: bool = False) -> None:
        self._game, self._ends_only = ChessFiles.of(game), ends_only
        self._root = lru_cache(maxsize=1024)(self._new_root)
        self._kept = 0

    def _new_root(self, fen: str | None) -> "_Node":
        return _Node("", self._game.parse_position(fen) if fen else self._game.start(), {})

    def play(self, fen: str | None, moves: str, first_line: int, plies: int | None = None) -> Line:
        """`moves` begin on `first_line` of the file. Those after so many plies are not read."""
        node, words = self._root(fen), self._game.split_moves(moves)[:plies]
        line, new = Line([], [node.position]), 0
        for ply, word in enumerate(words):
            if (following := node.following.get(word)) is None:
                new += 1
                if new == 2 and self._ends_only and self._finish(line, words[ply:]):
                    break
                try:
                    move = node.position.parse_move(word)
                except InputError as error:
                    if (over := node.position.outcome) and over.reason in _UNCLAIMED:
                        break
                    place = first_line + self._lines_before(moves, ply)
                    raise numbered(error, node.position, ply).at(line=place) from None
                following = _Node(move, node.position.after(move), {})
                # One for each game, so that only common lines grow long.
                if new == 1 and self._kept < _KEPT_POSITIONS:
                    node.following[word] = following
                    self._kept += 1
            node = following
            line.moves.append(node.move)
            line.positions.append(node.position)
        return line

    def _finish(self, line: Line, words: list[str]) -> bool:
        if rest := self._game.read_san_line(line.positions[-1], words):
            line.moves.extend(rest[0])
            line.positions.append(rest[1])
        return rest is not None

    def _lines_before(self, moves: str, ply: int) -> int:
        counts = accumulate(len(self._game.split_moves(it)) for it in moves.split("\n"))
        return next((number for number, count in enumerate(counts) if count > ply), 0)


class _Node(NamedTuple):
    move: str
    position: Position
    following: dict[str, "_Node"]  # By the move as it was written.
