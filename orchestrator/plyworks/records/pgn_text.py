"""Keeps users' and bots' text from breaking out of a PGN's tags and comments."""

import re
from collections.abc import Iterable


def tag_lines(tags: Iterable[tuple[str, object]]) -> str:
    """A tag whose value is None is left out."""
    return "".join(f'[{name} "{_escaped(value)}"]\n' for name, value in tags if value is not None)


def comment_text(text: str) -> str:
    """What a bot wrote, unable to end its comment or pass for a tag."""
    return _printable(text).translate(str.maketrans("{}[]", "()()"))


def _escaped(value: object) -> str:
    return re.sub(r'(["\\])', r"\\\1", _printable(str(value)))


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(it if it.isprintable() else " " for it in text)
