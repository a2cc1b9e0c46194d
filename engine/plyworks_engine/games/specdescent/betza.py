"""How a piece moves: Betza notation such as `FfW`, read as steps, and where those lead."""

import re
from collections.abc import Callable, Container, Iterator
from typing import NamedTuple

from plyworks_engine.referee import InputError

MAX_PATTERN_LENGTH = 100  # Characters.


FORWARD = {1: (0, 1), 2: (0, -1), 3: (1, 0)}  # For each seat, in files and ranks.


class Step(NamedTuple):
    """A leap as its owner sees it, repeated up to `reach` times while it lands on empty squares."""

    right: int
    forward: int
    reach: int


Pattern = tuple[Step, ...]  # Sorted, with one step for each direction, so that equal means equal.

_LEAPS = {
    "W": (0, 1),
    "F": (1, 1),
    "D": (0, 2),
    "N": (1, 2),
    "A": (2, 2),
    "H": (0, 3),
    "C": (1, 3),
    "L": (1, 3),
    "Z": (2, 3),
    "J": (2, 3),
    "G": (3, 3),
}
_COMPOUNDS = {"K": "WF", "R": "W", "B": "F", "Q": "WF"}
_SLIDERS = "RBQ"
_BOARD_SPAN = 7

_Filter = Callable[[int, int], bool]
_HALVES: dict[str, _Filter] = {
    "f": lambda right, forward: forward > 0,
    "b": lambda right, forward: forward < 0,
    "l": lambda right, forward: right < 0,
    "r": lambda right, forward: right > 0,
}
_DIRECTIONS: dict[str, _Filter] = {
    **_HALVES,
    "v": lambda right, forward: abs(forward) > abs(right),
    "s": lambda right, forward: abs(right) > abs(forward),
}
# Each modifier that a kind of leap takes, with the `_DIRECTIONS` that must all hold for it.
# Authors disagree about other combinations, so those are refused.
_COMPOUND_MODIFIERS = {letter: letter for letter in _HALVES}
_DIAGONAL_MODIFIERS = _COMPOUND_MODIFIERS | {pair: pair for pair in ("fl", "fr", "bl", "br")}
_OBLIQUE_MODIFIERS = (
    {letter: letter for letter in _DIRECTIONS}
    | {f"{letter}h": letter for letter in _HALVES}
    | {"ff": "fv", "bb": "bv", "ll": "ls", "rr": "rs"}
    | {pair: pair for pair in ("fs", "bs", "lv", "rv")}
)

_UNSUPPORTED_MODIFIERS = {
    "m": "moving without capturing",
    "c": "capturing only",
    "i": "a first move only",
    "e": "capturing en passant",
    "n": "a leap that can be blocked",
    "j": "a leap that must jump",
    "p": "hopping like a cannon",
    "g": "hopping like a grasshopper",
    "o": "wrapping round the board",
    "q": "a circular path",
    "z": "a zigzag path",
    "a": "a move in several legs",
    "t": "a bent path",
}

_TERM = re.compile(r"(?P<modifiers>[a-z]*)(?P<atom>[A-Z])(?P<doubled>(?P=atom))?(?P<reach>[0-9]*)")


class BetzaError(InputError):
    """The text is not a pattern that Plyworks supports."""


def parse_pattern(text: str) -> Pattern:
    if len(text) > MAX_PATTERN_LENGTH:
        raise BetzaError(
            f"the pattern has {len(text)} characters: shorten it to {MAX_PATTERN_LENGTH} or fewer"
        )
    if not text.strip():
        raise BetzaError("the pattern is empty: write its moves in Betza notation, such as 'FfW'")
    reaches: dict[tuple[int, int], int] = {}
    try:
        for word in text.split():
            for right, forward, reach in _word_steps(word):
                reaches[right, forward] = max(reach, reaches.get((right, forward), 0))
    except BetzaError as error:
        raise BetzaError(f"unsupported Betza pattern {text!r}: {error}") from None
    return tuple(sorted(Step(*leap, reach) for leap, reach in reaches.items()))


def _word_steps(word: str) -> list[Step]:
    steps = []
    while word:
        term = _TERM.match(word)
        if term is None:
            raise BetzaError(
                f"cannot read {word!r}. Each term is lower-case directions, a capital letter "
                "and a distance, of which only the capital is needed, as in 'N' or 'fR3'"
            )
        steps += _term_steps(term["modifiers"], term["atom"], bool(term["doubled"]), term["reach"])
        word = word[term.end() :]
    return steps


def _term_steps(modifiers: str, atom: str, doubled: bool, digits: str) -> list[Step]:
    if atom not in _LEAPS and atom not in _COMPOUNDS:
        raise BetzaError(f"{atom!r} is not an atom. Use {' '.join([*_LEAPS, *_COMPOUNDS])}")
    if doubled and atom in _COMPOUNDS:
        raise BetzaError(f"{atom!r} cannot be doubled. Only a single leap can ride, as in 'NN'")
    reach = _reach(digits, rides=doubled or atom in _SLIDERS)
    wanted = _direction_filter(modifiers, atom)
    steps = []
    for leap in _COMPOUNDS.get(atom, atom):
        short, long = _LEAPS[leap]
        steps += [
            Step(right, forward, min(reach, _BOARD_SPAN // long))
            for across, along in ((short, long), (long, short))
            for right in (across, -across)
            for forward in (along, -along)
            if wanted(right, forward)
        ]
    return steps


def _reach(digits: str, rides: bool) -> int:
    if not digits:
        return _BOARD_SPAN if rides else 1
    if len(digits) > 1 or int(digits) > _BOARD_SPAN:
        raise BetzaError(f"the distance {digits} does not fit the board. Use 1 to 7, or 0 for any")
    return int(digits) or _BOARD_SPAN


def _direction_filter(modifiers: str, atom: str) -> _Filter:
    for letter in modifiers:
        if letter not in _DIRECTIONS and letter != "h":
            meaning = _UNSUPPORTED_MODIFIERS.get(letter, "unknown")
            raise BetzaError(
                f"the modifier {letter!r} ({meaning}) is not supported. "
                "Remove it: only the directions f b l r s v can go before an atom"
            )
    if not modifiers:
        return lambda right, forward: True

    leaps = _COMPOUNDS.get(atom, atom)
    short, long = _LEAPS[leaps[0]]
    if len(leaps) > 1:
        allowed = _COMPOUND_MODIFIERS
    elif short == long:
        allowed = _DIAGONAL_MODIFIERS
    elif short:
        allowed = _OBLIQUE_MODIFIERS
    else:
        allowed = {letter: letter for letter in _DIRECTIONS}
        if "h" not in modifiers:  # Straight directions add up: `fsW` is forward or sideways.
            return lambda *leap: any(_DIRECTIONS[letter](*leap) for letter in modifiers)
    if modifiers not in allowed:
        raise BetzaError(
            f"the direction {modifiers!r} has no agreed meaning for {atom}. "
            f"Use one of {' '.join(allowed)}, and add a term for each further direction"
        )
    return lambda *leap: all(_DIRECTIONS[letter](*leap) for letter in allowed[modifiers])


def board_leap(step: Step, seat: int) -> tuple[int, int]:
    """The files and ranks that one leap of the step covers."""
    files, ranks = FORWARD[seat]
    return step.forward * files + step.right * ranks, step.forward * ranks - step.right * files


def line(origin: int, step: Step, seat: int) -> Iterator[int]:
    """The squares that the step lands on in turn, on an empty board."""
    files, ranks = board_leap(step, seat)
    rank, file = divmod(origin, 8)
    for _ in range(step.reach):
        file, rank = file + files, rank + ranks
        if not (0 <= file < 8 and 0 <= rank < 8):
            return
        yield 8 * rank + file


def reachable(origin: int, pattern: Pattern, seat: int, occupied: Container[int]) -> set[int]:
    """The squares that the pattern reaches, up to and including the first piece on each line."""
    squares = set()
    for step in pattern:
        for square in line(origin, step, seat):
            squares.add(square)
            if square in occupied:
                break
    return squares
