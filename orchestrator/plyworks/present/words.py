"""What presenters and drawers share: counts, values and verdicts in words, and legible text."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from plyworks.present.blocks import Span, Tone, span

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_VERDICT_TONES: dict[str, Tone] = {"win": "good", "loss": "bad", "draw": "warn"}
_FORFEITS = {"resignation": "resigned", "time": "ran out of time", "": "left the game"}
_SPARKS = "▁▂▃▄▅▆▇█"
_SPARKLINE_WIDTH = 34


def printable(text: str) -> str:
    """A user's text, unable to move the cursor or recolour the terminal."""
    return _CONTROL_CHARACTERS.sub("\ufffd", text)


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def forfeit_text(reason: str) -> str:
    return _FORFEITS.get(reason, f"forfeited ({reason})")


def decimal(number: float) -> str:
    """Writes at most two decimal places, and no trailing zeros."""
    return f"{number:z,.2f}".rstrip("0").rstrip(".")


def value_span(valued: Mapping[str, Any]) -> Span:
    """The value of a position or a move, for the seat that is to move."""
    proved, plies = valued["proved"], valued["plies"]
    if proved:
        distance = f" in {counted(plies, 'ply', 'plies')}" if plies else ""
        return span(proved + distance + _points(valued), _VERDICT_TONES[proved])
    if valued["score"] is None:
        return span("not known yet", "muted")
    return span(f"{valued['score']:+}")


def value_text(valued: Mapping[str, Any]) -> str:
    return value_span(valued)["text"]


def _points(valued: Mapping[str, Any]) -> str:
    if not (points := valued.get("points")):
        return ""
    if tower := valued.get("tower"):
        return f", {points:+} point{'s' * (abs(points) > 1)} by {tower}"
    return f", {points:+}"


def proof_goal(proof: Mapping[str, Any]) -> str:
    within = f" within {counted(proof['within'], 'ply', 'plies')}" if proof["within"] else ""
    return f"a forced {proof['goal']}{within}"


def _proof_share(proof: Mapping[str, Any]) -> str:
    return f"about {min(proof['share_done'], 0.99):.0%} done"


def proof_progress(proof: Mapping[str, Any]) -> str:
    left = proof["seconds_left"]
    return _proof_share(proof) + ("" if left is None else f", {_rough_duration(left)} to go")


def proof_summary(proof: Mapping[str, Any]) -> str:
    settled = sum(it["state"] in ("proved", "refuted") for it in proof["moves"])
    moves = f"{settled} of {counted(len(proof['moves']), 'move')} settled"
    return f"{proof_goal(proof)}? {moves}, {_proof_share(proof)}"


def _rough_duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3_600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(max(round(seconds), 1), "second")


def undecided_text(numbers: Sequence[int]) -> str:
    """Takes the moves' numbers in rising order, and writes runs of them as ranges."""
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda it: it[1] - it[0])]
    listed = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
    if len(numbers) == 1:
        return f"Move {listed} is undecided: it may have thrown a win away."
    return f"Moves {listed} are undecided: they may have thrown a win away."


def sparkline(values: Sequence[float], low: float, high: float) -> str:
    """A line of bar characters, on which `low` is the shortest and `high` the tallest."""
    width = min(len(values), _SPARKLINE_WIDTH)
    shown = (values[it * (len(values) - 1) // max(width - 1, 1)] for it in range(width))
    heights = ((it - low) / (high - low or 1) for it in shown)
    return "".join(_SPARKS[min(int(it * len(_SPARKS)), len(_SPARKS) - 1)] for it in heights)


def ink_on(background: str) -> str:
    """A text colour that can be read on this background."""
    red, green, blue = bytes.fromhex(background[1:])
    return "#202020" if 299 * red + 587 * green + 114 * blue > 128_000 else "#f0f0f0"


def moves_note(moves: Sequence[str]) -> str:
    return f"Legal moves ({len(moves)}): {' '.join(moves)}" if moves else ""
