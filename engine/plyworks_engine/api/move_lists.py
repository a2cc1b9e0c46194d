"""Move lists as people type them: `1. a1a5`, `A1-A5` or `a1 a5`, with or without commas."""

import json
import re

from plyworks_engine.errors import UnreadableMoveError

MAX_MOVE_LIST_LENGTH = 100_000  # Characters; far more than the longest game needs.

# A pattern for two squares, which it captures. Match it without regard to case.
SQUARE_PAIR = r"([a-h][1-8])\s{0,8}(?:->|[-–x])?\s{0,8}([a-h][1-8])"

PUSH_MARK = "(push)"

_PASSED_OVER = rf"\d{{1,5}}(?:\.+|\))|\.{{2,}}|{re.escape(PUSH_MARK)}"
_WORD = r"[^\s,;]"


def excerpt(text: str, length: int = 120) -> str:
    """A user's text, quoted for a message and cut short if it is long."""
    return repr(text if len(text) <= length else text[:length] + "…")


def excerpt_json(value: object, length: int = 120) -> str:
    """The same for what a bot has sent."""
    try:
        text = json.dumps(value)
    except RecursionError:
        text = "[" * (length + 1)
    return text if len(text) <= length else f"{text[:length]}…"


class MoveSplitter:
    """Cuts a move list into one text for each move, and drops move numbers and marks.

    `spaced_move` is a pattern for the moves that may hold spaces. Any other word counts as one
    move, so that the game's own parser gets to say what is wrong with it.
    """

    def __init__(self, spaced_move: str) -> None:
        self._token = re.compile(
            rf"{_PASSED_OVER}|(?P<move>(?:{spaced_move})(?!{_WORD})|{_WORD}+)", re.IGNORECASE
        )

    def split(self, text: str) -> list[str]:
        if len(text) > MAX_MOVE_LIST_LENGTH:
            raise UnreadableMoveError(
                f"the move list has {len(text):,} characters; the limit is {MAX_MOVE_LIST_LENGTH:,}"
            )
        return [token["move"] for token in self._token.finditer(text) if token["move"]]
