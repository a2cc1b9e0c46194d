"""Lines from standard input, waited for no longer than a clock allows."""

import codecs
import json
import math
import os
import select
import sys
import termios
import time
from typing import TextIO

_LONGEST_LINE = 1_000  # Characters. What is longer is cut into several.


class Keyboard:
    def __init__(self, screen: TextIO) -> None:
        self._screen = screen
        self._unread = ""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._has_ended = sys.stdin is None
        self.is_a_person = not self._has_ended and sys.stdin.isatty()
        self._can_redraw = self.is_a_person and screen.isatty() and os.getenv("TERM") != "dumb"

    def ask(self, prompt: str, deadline: float | None = None) -> str | None:
        """The next line, or None at the deadline. Raises EOFError at the end of the input."""
        self._write(f"{_countdown(deadline)}{prompt} ")
        while (line := self._take_line()) is None:
            left = None if deadline is None else deadline - time.monotonic()
            if left is not None and left <= 0:
                if self.is_a_person:  # Half a move must not answer the next question.
                    termios.tcflush(sys.stdin, termios.TCIFLUSH)
                self._write("\n")
                return None
            if select.select([sys.stdin], [], [], None if left is None else left % 1)[0]:
                self._read()
            elif self._can_redraw:
                self._write(f"\x1b7\r{_countdown(deadline)}\x1b8")  # Saves and restores the cursor.
        if not self.is_a_person:
            self._write("\n")
        return line

    def _read(self) -> None:
        try:
            typed = os.read(sys.stdin.fileno(), 4096)
        except OSError:  # The terminal has gone.
            typed = b""
        if self._decoder is None:
            self._decoder = codecs.getincrementaldecoder(json.detect_encoding(typed))("replace")
        self._unread += self._decoder.decode(typed, final=not typed)
        self._has_ended = not typed

    def _take_line(self) -> str | None:
        line, newline, _ = self._unread[:_LONGEST_LINE].partition("\n")
        if not (newline or self._has_ended or len(line) == _LONGEST_LINE):
            return None
        self._unread = self._unread[len(line + newline) :]
        text = line.strip()
        if self._has_ended and not (newline or text):
            raise EOFError
        return text

    def _write(self, text: str) -> None:
        print(text, end="", file=self._screen, flush=True)


def _countdown(deadline: float | None) -> str:
    if deadline is None:
        return ""
    minutes, seconds = divmod(max(math.ceil(deadline - time.monotonic()), 0), 60)
    return f"[{minutes}:{seconds:02}] "
