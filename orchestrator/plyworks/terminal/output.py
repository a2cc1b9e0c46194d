"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import re
import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None), flush=True)


def printable(text: str) -> str:
    """A user's text, unable to move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(*renderables: RenderableType) -> None:
    from rich.console import Console

    # In a pipe nothing is cut short or folded to fit a screen.
    width = None if sys.stdout.isatty() else 1000
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    for renderable in renderables:
        if isinstance(renderable, str):
            console.print(printable(renderable), soft_wrap=True)
        elif console.is_terminal:
            console.print(renderable)
        else:
            with console.capture() as captured:
                console.print(renderable)
            print(re.sub(r" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)
