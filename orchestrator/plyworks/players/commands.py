"""A command that was given as one text, and could be read in two ways."""

import json
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from plyworks_engine.errors import InputError

_MOST_WORDS = 50


def require_one_reading(key: str, text: object, is_file: Callable[[str], bool]) -> None:
    """Spaces part a command's words, so it cannot name a file that has one in its path."""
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


def files_in(folder: Path) -> Callable[[str], bool]:
    return lambda path: os.path.isfile(folder / path)  # noqa: PTH113  (Path's raises if overlong.)
