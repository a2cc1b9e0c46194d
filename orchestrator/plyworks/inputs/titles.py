"""Tells a title from a line of moves with a slip in it. In doubt, it is a slip."""

import re
from contextlib import suppress
from difflib import get_close_matches
from random import Random

from plyworks_engine.api.game import Game, Position
from plyworks_engine.errors import InputError

# A square, a drop, the players' notation, or a word that can be a whole line of moves or UGI's
# position: no title is expected to hold these.
_GAME_TEXT = re.compile(
    r"(?<![a-z])[a-z]-?\d|\d[a-h]\d|@[a-z](?![a-z]{2})|(left|right|forward)\s+\d|^(pass|startpos)$",
    re.IGNORECASE,
)
_NUMBERING = re.compile(r"^\d{1,5}[.)]+\s*")
_DATE = re.compile(r"\W?\d{1,4}/\d{1,2}/\d{2,4}\W*")
_AS_DIGITS = str.maketrans("li|!zs", "111125")
_NEAR = 0.75  # One wrong character in four.
_LOOKED_AT = 200


def looks_like_play(text: str, game: Game, start: Position | None) -> bool:
    """Whether the text is, or is nearly, a position or a list of moves."""
    start = start or _any_start(game)
    text = _NUMBERING.sub("", text.strip()[:_LOOKED_AT])
    words = text.lower().replace(",", " ").replace(";", " ").split()
    if not words:
        return False
    if _GAME_TEXT.search(text) or any(_is_board(it, game) for it in text.split()):
        return True
    moves = start.legal_moves()
    if has_numbers_for_moves(game):
        return words[0].isdigit() or not any(map(str.isalpha, text))
    plain = [move.lower() for move in moves]
    spoken = [said.lower() for move in moves if (said := start.players_notation(move)) != move]
    openers = [word for cell in re.split(r"[,;\t]", text.lower()) for word in cell.split()[:1]]
    return bool(
        any(it.replace("-", "").translate(_AS_DIGITS) in plain for it in openers)
        or get_close_matches(words[0], plain, 1, _NEAR)
        or get_close_matches(" ".join(words[:4]), spoken, 1, _NEAR)
        or get_close_matches(text, [start.text], 1, 0.6)
    )


def has_numbers_for_moves(game: Game) -> bool:
    return "".join(_any_start(game).legal_moves()[:1]).isdigit()


def _any_start(game: Game) -> Position:
    """A user's roster may lack the pieces of the example armies."""
    if game.example_armies is None:
        return game.start()
    for seats in game.seat_counts[:-1]:
        with suppress(InputError):  # No army for so many may be affordable.
            return game.random_setup(Random(0), seats)
    return game.random_setup(Random(0), game.seat_counts[-1])


def _is_board(word: str, game: Game) -> bool:
    """Ranks or armies, and not a date, "1/2" or "Spring/Summer"."""
    if word.count("/") > 1 and not _DATE.fullmatch(word):
        return True
    is_short = all(0 < len(part) <= 4 or part.isupper() for part in word.split("/"))
    return bool(game.example_armies and "/" in word and is_short and any(map(str.isalpha, word)))
