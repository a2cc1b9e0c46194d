"""Reads positions and lists that may be within a match.

A match's text is treated as a position, and a refill between rounds as a move.
"""

import re
from itertools import islice, pairwise

from plyworks.inputs.lists import Listed, ListReader
from plyworks.inputs.where import Line, Where
from plyworks_engine.api.capabilities import Matches
from plyworks_engine.api.game import Game, Position
from plyworks_engine.api.match_position import MatchPosition, round_of
from plyworks_engine.errors import InputError, placed

# The length, the points and the round's number.
_STATE = r"[a-z]{1,20}\s{1,9}\d{1,3}[-–:]\d{1,3}\s{1,9}\d{1,3}\s{1,9}"
_MATCH_TEXT = re.compile(rf"(?<![a-z]){_STATE}(?=\S*/)", re.IGNORECASE)
_LINES_LOOKED_AT = 50


def with_match_rules(where: Where, length: str | None = None, listed: Listed = ()) -> Where:
    """Selects the game's match rules if the input can only be a match, and names no rules."""
    kind = where.game_class()
    if where.rules is not None or kind.match_rules is None:
        return where
    game = where.open_game()
    lines = ListReader(game, []).entry_texts(listed)
    texts = [where.position or "", where.moves or "", *islice(lines, _LINES_LOOKED_AT)]
    texts = [it[:10_000].partition("#")[0] for it in texts]
    words = [word.lower() for it in texts[1:] for word in game.split_moves(it)]
    # A refill follows a move or a position. Elsewhere the word is a typing mistake.
    has_refill = any(
        word in kind.round_choices and _has_square(before)
        for before, word in pairwise([texts[0], *words])
    )
    is_match = length or has_refill or any(_MATCH_TEXT.search(it) for it in texts)
    return where._replace(rules=kind.match_rules) if is_match else where


def is_match_text(text: str) -> bool:
    return _MATCH_TEXT.match(text.lstrip()) is not None


def read_position(game: Game, text: str) -> Position:
    """Parses the text of a match or of a plain position."""
    if not game.match_lengths or not is_match_text(text):
        return game.parse_position(text)
    if game.match_rules not in (None, game.variant.rules):
        raise InputError(
            f"the {game.variant.rules} rules have no matches: choose the {game.match_rules} rules"
        )
    return MatchPosition(Matches.of(game).parse_match(text))


def begun(position: Position, length: str | None) -> Position:
    """The position as the start of a match of this length, if one is given."""
    if length is None:
        return position
    with placed("match"):
        if isinstance(position, MatchPosition):
            raise InputError("the position is a match's already: leave the match's length out")
        return MatchPosition(Matches.of(position.game).begin_match(length, position))


def follow(where: Where, length: str | None = None) -> Line:
    """Plays the moves as `Where.line` does, but through any number of rounds."""
    where = with_match_rules(where, length)
    if where.position is None or where.armies is not None:
        start = where._replace(moves=None).reached()
    else:
        game = where.open_game()
        with placed("position"):
            start = read_position(game, where.position)
    start = begun(start, length)
    with placed("moves"):
        return Line.play(start, where.moves or "", across_rounds=True)


def rounds_in(line: Line) -> list[Line]:
    """Splits a match's line into one line of plain positions for each round."""
    rounds = [Line([], [round_of(line.positions[0])])]
    for move, position in zip(line.moves, map(round_of, line.positions[1:]), strict=True):
        if rounds[-1].positions[-1].outcome:
            rounds.append(Line([], [position]))
        else:
            rounds[-1].moves.append(move)
            rounds[-1].positions.append(position)
    return rounds


class MatchReader(ListReader):
    length: str | None = None  # Of the match that every plain position begins.

    def _split(self, text: str) -> tuple[Position | None, str]:
        state = _MATCH_TEXT.match(text) if self._game.match_lengths else None
        position, moves = self._game.split_line(text[state.end() :] if state else text)
        if state and position:
            return read_position(self._game, state[0] + position.text), moves
        return position and begun(position, self.length), moves

    def _go_on(self, position: Position, moves: str) -> Line:
        return Line.play(position, moves, across_rounds=True)


def _has_square(word: str) -> bool:
    return any(map(str.isdigit, word)) and not word.isdigit()
