"""Standard PGN's movetext: the main line, without its comments and variations."""

import re

from plyworks_engine.errors import UnreadableMoveError

# By the standard, a * needs no space before it.
RESULT = re.compile(r"(?:\*|(?<!\S)(?:1[-–]0|0[-–]1|(?:1/2|½)[-–](?:1/2|½)))(?!\S)")

_ASIDE = re.compile(r"\{[^}]*\}?|;.*|^%.*|(?<!\S)#(?!\S).*|[()}]", re.MULTILINE)
_NUMBER_BEFORE = re.compile(r"(?<!\S)\d{1,4}\Z")


def main_line(text: str) -> str:
    """What remains keeps its line. An error's `line` counts within the text."""
    kept: list[str] = []
    opened: list[int] = []  # Where each variation that is still open begins.
    end = 0
    for found in _ASIDE.finditer(text):
        aside, start = found[0], found.start()
        if not opened:
            kept.append(text[end:start])
        if aside == "(":
            opened.append(start)
        elif aside == ")" and opened:
            start = opened.pop()
        elif aside == ")" and _NUMBER_BEFORE.search(text, max(start - 4, 0), start):
            kept.append(".")  # Moves that are numbered as 1) e4.
        elif aside in (")", "}"):
            raise _unbalanced(f"this {aside} closes nothing", text, start)
        elif aside[0] == "{" and aside[-1] != "}":
            raise _unbalanced("this comment has no closing }", text, start)
        end = found.end()
        if not opened:
            kept.append("\n" * text.count("\n", start, end) or " ")
    if opened:
        raise _unbalanced("this variation has no closing )", text, opened[0])
    return "".join(kept) + text[end:]


def _unbalanced(cause: str, text: str, offset: int) -> UnreadableMoveError:
    near = " ".join(text[offset : offset + 30].split())
    return UnreadableMoveError(f"{cause}: {near!r}").at(line=text.count("\n", 0, offset) + 1)
