"""Time controls: parsing them, the lobby's presets, and how much time to spend on a move."""

import re
from typing import NamedTuple

from plyworks_engine.api.move_lists import excerpt
from plyworks_engine.errors import InputError

MAX_SECONDS = 86_400

_AMOUNT = r"(\d{1,9}(?:[.,]\d{1,9})?|\.\d{1,9}) ?([a-z]{0,12}|'|\")"
_CLOCK = re.compile(rf"{_AMOUNT}(?: ?([+:|]) ?{_AMOUNT})?", re.ASCII)
_MINUTES_AND_SECONDS = re.compile(r"(\d{1,4}):([0-5]\d)(?= ?\+)", re.ASCII)
_PERIOD = re.compile(r" ?(\d{1,4}) ?/ ?([^+]*?) ?(\+.*)?", re.ASCII | re.DOTALL)
_UNITS = {
    **dict.fromkeys(("h", "hour", "hours"), 3600.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "'"), 60.0),
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds", '"'), 1.0),
    "ms": 0.001,
}
_HOW = "write minutes and then the increment in seconds, as in 3+2, or give units, as in 10s+0.1s"
_HOW_IN_SECONDS = "write seconds and then the increment, as in 10+0.1, or give units, as in 3m+2s"


class TimeControl(NamedTuple):
    base: float  # Both in seconds.
    increment: float

    def __str__(self) -> str:
        base, increment = _number(self.base), _number(self.increment)
        if self.base % 30 == 0 and self.increment % 1 == 0:
            return f"{_number(self.base / 60)}+{increment}"
        return f"{base}s+{increment}s"


def _table(*clocks: tuple[float, float]) -> tuple[TimeControl, ...]:
    return tuple(TimeControl(60.0 * minutes, float(increment)) for minutes, increment in clocks)


# The lobby's clocks, by the number of players.
PRESETS = {
    2: _table((2, 0), (2, 1), (3, 0), (3, 2), (4, 0), (4, 2), (5, 0), (5, 3), (6, 0), (7, 0)),
    3: _table((1.5, 0), (2, 0), (2, 1), (3, 0), (3, 2), (4, 0), (4, 2)),
}


def parse_clock(text: str, in_seconds: bool = False) -> TimeControl:
    """Without units the base is in minutes and the increment in seconds: `3+2`, `3:2`, `1,5:0`.

    With `in_seconds` it reads as chess testing tools do, where `10+0.1` and `1:30` are seconds.
    """
    typed = " ".join(text.lower().split()) if len(text) <= 100 else ""
    if start := _MINUTES_AND_SECONDS.match(typed + "+" * in_seconds):
        typed = f"{60 * int(start[1]) + int(start[2])}s{typed[start.end() :]}"
    found = _CLOCK.fullmatch(typed)
    if found is None or not {found[2], found[5] or ""} <= {"", *_UNITS}:
        how = _HOW_IN_SECONDS if in_seconds else _HOW
        raise InputError(f"cannot read the clock {excerpt(text, 40)}: {how}")
    base, base_unit, separator, increment, increment_unit = found.groups("")
    if in_seconds and not base_unit:
        if separator in (":", "|"):  # Chess sites write so, and mean minutes.
            raise InputError(f"the clock {excerpt(text, 40)} is ambiguous: {_HOW_IN_SECONDS}")
        base_unit = "s"
    if doubt := _doubt(base, base_unit, separator, increment, increment_unit):
        raise InputError(f"the clock {excerpt(text, 40)} is ambiguous: {doubt}")
    control = TimeControl(
        _seconds(base, base_unit or "m"), _seconds(increment or "0", increment_unit or "s")
    )
    if control.base <= 0:
        raise InputError(
            f"the clock {excerpt(text, 40)} has no base: for a time a move, use `time`"
        )
    if max(control) > MAX_SECONDS:
        raise InputError(f"the clock {excerpt(text, 40)} is longer than the limit of 24 hours")
    return control


class PlayersClock(NamedTuple):
    control: TimeControl
    moves: int  # The base is added again after each so many moves, or never with 0.

    def __str__(self) -> str:
        return self.in_seconds if self.moves else str(self.control)

    @property
    def in_seconds(self) -> str:
        """With units, so that it reads the same in every game."""
        period = f"{self.moves}/" if self.moves else ""
        increment = f"+{_number(self.control.increment)}s" if self.control.increment else ""
        return f"{period}{_number(self.control.base)}s{increment}"


def standard_clock(text: str, in_seconds: bool) -> str:
    """A typed clock as results show it. `in_seconds` is the game's `clocks_in_seconds`."""
    clock = parse_players_clock(text, in_seconds)
    return clock.in_seconds if in_seconds else str(clock)


def parse_players_clock(text: str, in_seconds: bool = False) -> PlayersClock:
    """Parses a clock that may also be `40/60`: 40 moves in 60 seconds, as in PGN."""
    found = _PERIOD.fullmatch(text.strip()) if len(text) <= 100 else None
    if found is None:
        return PlayersClock(parse_clock(text, in_seconds), 0)
    moves, base, increment = found.groups("+0")
    unit = "s" if base[-1:].isdigit() and ":" not in base else ""
    try:
        control = parse_clock(f"{base}{unit}{increment}")
    except InputError:
        control = None
    if control is None or not int(moves):
        raise InputError(
            f"cannot read the clock {excerpt(text, 40)}: write moves/seconds, as in 40/60, "
            "40/2m or 40/60+0.5, with at least one move and at most 24 hours"
        )
    return PlayersClock(control, int(moves))


def thinking_time(remaining: float, increment: float, moves_to_go: int | None = None) -> float:
    """Seconds to spend on one move. It never takes more than half of what is left."""
    shares = min(moves_to_go + 1, 20) if moves_to_go else 20
    return max(0.001, min(remaining / shares + 0.8 * increment, remaining / 2))


def _doubt(base: str, base_unit: str, separator: str, increment: str, increment_unit: str) -> str:
    for number in (base, increment):
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
            return f"write {number.replace(',', '')} or {number.replace(',', '.')}, not {number}"
    if base_unit:
        return ""
    if not separator:
        return f"write {base}+0 for {base} minutes, or {base}s for {base} seconds"
    if separator == ":" and not increment_unit and re.fullmatch(r"[0-5]\d", increment):
        return (
            f"write {base}+{int(increment)} for an increment of {int(increment)} seconds, or "
            f"{base}:{increment}+0 for minutes and seconds"
        )
    # Chess testing tools count the base in seconds, and that is where such increments come from.
    if _seconds(increment, increment_unit or "s") % 1:
        rest = f"{increment}{increment_unit}"
        return f"write {base}s+{rest} for {base} seconds, or {base}m+{rest} for {base} minutes"
    return ""


def _seconds(number: str, unit: str) -> float:
    return round(float(number.replace(",", ".")) * _UNITS[unit], 3)


def _number(value: float) -> str:
    return f"{value:.3f}".rstrip("0").rstrip(".")


class Clock:
    """One seat's time in one game. It may run a little below zero, within a bot's margin."""

    def __init__(self, control: TimeControl, moves: int = 0) -> None:
        self.control = control
        self.remaining = control.base
        self.moves_to_go = moves
        self._moves = moves

    def charge(self, seconds: float) -> None:
        self.remaining += self.control.increment - seconds
        if self._moves:
            self.moves_to_go -= 1
            if not self.moves_to_go:
                self.moves_to_go = self._moves
                self.remaining += self.control.base
