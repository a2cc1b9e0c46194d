"""Results go to standard output, and everything else to standard error."""

from __future__ import annotations

import json
import re
import sys
from itertools import groupby
from typing import TYPE_CHECKING, Any

from plyworks.present.words import printable

if TYPE_CHECKING:
    from rich.console import RenderableType

    from plyworks.present.blocks import Block


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2 if sys.stdout.isatty() else None), flush=True)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def show(*parts: Block | RenderableType) -> None:
    """Prints blocks, lines of text and drawn boards."""
    from rich.console import Console
    from rich.text import Text

    # In a pipe nothing is cut short or folded to fit a screen.
    width = None if sys.stdout.isatty() else 1000
    console = Console(markup=False, emoji=False, highlight=False, width=width)
    renderables: list[Any] = []
    for are_blocks, run in groupby(parts, lambda it: isinstance(it, dict)):
        alike: list[Any] = list(run)
        if are_blocks:
            from plyworks.present.terminal import draw

            alike = draw(alike)
        renderables += alike
    for renderable in renderables:
        if isinstance(renderable, str):
            console.print(printable(renderable), soft_wrap=True)
        elif isinstance(renderable, Text) and not renderable.no_wrap:
            console.print(renderable, soft_wrap=True)
        elif console.is_terminal:
            console.print(renderable)
        else:
            with console.capture() as captured:
                console.print(renderable)
            print(re.sub(r" +$", "", captured.get(), flags=re.MULTILINE), end="", flush=True)
