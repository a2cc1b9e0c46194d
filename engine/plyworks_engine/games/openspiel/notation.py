"""A move as one word, made from the library's own text for the action."""

import re
from collections.abc import Callable
from functools import lru_cache
from string import ascii_lowercase
from typing import Any

_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]


def _square(found: re.Match[str]) -> str:
    """The library's row and column, which count from 0 at the top left."""
    return f"{ascii_lowercase[int(found[2])]}{int(found[1]) + 1}"


_CHESS = ("antichess", "chess", "crazyhouse")
_CASE_MATTERS = (*_CHESS, "oware")  # As in bxc3 and Bxc3.
_MARKED_SQUARE = r"[xo]\((\d+),(\d+)\)"
_REWRITES: dict[str, _Rewrite] = {
    "amazons": (
        r"[XO] \w+:? \((\d+), (\d+)\)",
        lambda it: f"{ascii_lowercase[int(it[2]) - 1]}{it[1]}",
    ),
    "breakthrough": (  # The library's rows after 9 are the characters that follow it in ASCII.
        r"(.)(.)(.)(.)\*?",
        lambda it: "".join(f"{it[n]}{ord(it[n + 1]) - ord('0')}" for n in (1, 3)),
    ),
    **dict.fromkeys(_CHESS, (r"[+#]$", "")),
    "connect_four": (r"[xo]", ""),
    "dots_and_boxes": (r"P\d\((.),(\d+),(\d+)\)", r"\1\2_\3"),
    "go": (r"[BW] (.*)", lambda it: it[1].lower()),
    "gomoku": (r"^(\d+),(\d+)$", _square),
    "mnk": (_MARKED_SQUARE, _square),
    "nim": (r"pile:(\d+), take:(\d+);", r"pile\1_take\2"),
    "nine_mens_morris": (r"Point |Move | ", ""),
    "tic_tac_toe": (_MARKED_SQUARE, _square),
    "twixt": (r"^[xo]", ""),
    "ultimate_tic_tac_toe": (
        rf"Choose local board (\d)|Local board \d: {_MARKED_SQUARE}",
        lambda it: f"board{it[1]}" if it[1] else f"{'abc'[int(it[3])]}{int(it[2]) + 1}",
    ),
    "xiangqi": (
        r".\((\d),(\d)\)-\((\d),(\d)\)",
        lambda it: "".join(f"{ascii_lowercase[int(it[n + 1])]}{10 - int(it[n])}" for n in (1, 3)),
    ),
}
# In these games an action is the same word in every position, so each is asked for only once.
_FIXED = {
    *("amazons", "breakthrough", "checkers", "clobber", "connect_four", "dots_and_boxes", "go"),
    *("gomoku", "havannah", "hex", "mancala", "mnk", "nim", "othello", "pentago", "tic_tac_toe"),
    *("twixt", "xiangqi", "y"),
}


class Notation:
    def __init__(self, name: str) -> None:
        self._name = name
        self._fixed: dict[int, str] = {}
        self._last_meant: dict[str, int] = {}

    def words(self, state: Any, actions: list[int]) -> list[str]:
        try:
            return list(map(self._fixed.__getitem__, actions))
        except KeyError:
            words = [_word(self._name, state.action_to_string(it)) for it in actions]
        if self._name in _FIXED:
            self._fixed.update(zip(actions, words, strict=True))
        self._last_meant.update(zip(words, actions, strict=True))
        return words

    def action(self, state: Any, actions: list[int], word: str) -> int | None:
        """The one of the legal actions that the word stands for."""
        guess = self._last_meant.get(word)
        if guess is not None and guess in actions and self.words(state, [guess]) == [word]:
            return guess
        return dict(zip(self.words(state, actions), actions, strict=True)).get(word)

    def read(self, state: Any, actions: list[int], typed: str) -> str | None:
        """The legal move that a person means, who may also write it as the library does."""
        if self.action(state, actions, typed) is not None:
            return typed
        fold = str if self._name in _CASE_MATTERS else str.lower
        for action, word in zip(actions, self.words(state, actions), strict=True):
            if fold(typed) in (fold(word), fold(state.action_to_string(action))):
                return word
        return None


@lru_cache(maxsize=1 << 16)
def _word(name: str, text: str) -> str:
    """Move lists, positions' texts and PGN give these characters meanings of their own."""
    if name in _REWRITES:
        text = re.sub(*_REWRITES[name], text)
    return re.sub(r"[\s,;:(){}]+", "_", text).strip("_")
