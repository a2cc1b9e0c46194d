"""A check of a command that local bots and shipped bots both need."""

import json
import shlex
from collections.abc import Callable

from plyworks_engine.errors import InputError

_MOST_WORDS = 50


def require_one_reading(key: str, text: object, is_file: Callable[[str], bool]) -> None:
    """Refuses a command that seems to name a file with an unquoted space in its path."""
    if not isinstance(text, str):
        return
    try:
        words = shlex.split(text)[:_MOST_WORDS]
    except ValueError:
        return  # The specification's own check says what is wrong.
    for first in range(len(words)):
        for end in range(len(words), first + 1, -1):
            if is_file(path := " ".join(words[first:end])):
                joined = json.dumps([*words[:first], path, *words[end:]], ensure_ascii=False)
                raise InputError(
                    f"{key} {text!r:.200} is ambiguous, since there is a file {path!r}: write "
                    f"{joined} for that file, or {json.dumps(words, ensure_ascii=False)} for "
                    "separate words"
                ).at(key)
