"""Presents single games, and how the games of a tournament, a tune or self-play ended."""

from collections.abc import Mapping
from typing import Any

from plyworks.present.blocks import Block, details, note, section, share_chart, where_of
from plyworks.present.words import counted
from plyworks.records.notation import in_words
from plyworks_engine.api.capabilities import ChessFiles
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game

Document = Mapping[str, Any]


def present_game(game: Document) -> list[Block]:
    """A board after each move. The document must have its `positions`."""
    rules = open_game(Variant(game["game"], game.get("rules"), game.get("roster_text")))
    boards: list[Block] = [
        {"type": "board", "where": where_of(game, it)} for it in game["positions"]
    ]
    blocks = [note(heading(game)), boards[0]]
    for ply, move in enumerate(game["moves"]):
        before = rules.parse_position(game["positions"][ply])
        seat = (before.outcome and before.outcome.winner) or before.seat
        origin = " (opening)" if ply < game["opening_plies"] else ""
        player = f"{game['players'][seat - 1]} (seat {seat})"
        if number := ChessFiles.of(rules).move_number(before):
            played = f"{number} {player}: {in_words(before, move)}{origin}"
        else:
            played = f"{ply + 1}. {player}: {move}{origin}"
        blocks += [note(played), boards[ply + 1]]
    return [*blocks, *map(note, ending(game))]


def heading(game: Document) -> str:
    return f"Game {game['index']}: {' against '.join(game['players'])}, from {game['start']}"


def ending(game: Document) -> list[str]:
    lines = []
    for fault in [*game.get("faults", ()), *game.get("forfeits", ())]:
        name = game["players"][fault["seat"] - 1]
        cause = ": ".join(filter(None, (fault["reason"], fault["detail"])))
        lines.append(f"{name}, after {counted(fault['ply'], 'ply', 'plies')}: {cause}")
        lines += [f"  | {line}" for line in fault["stderr"].splitlines()]
    if game["reason"] == "unfinished":  # Only a file can hold such a game.
        return [*lines, "The record ends here."]
    winner = game["winner"]
    verdict = f"{game['players'][winner - 1]} (seat {winner}) wins" if winner else "Drawn"
    return [*lines, f"{verdict}: {game['reason']}."]


def outcomes(result: Document, *more: Block | None) -> Block:
    """Says who won from which seat, and why the games ended."""
    shares = {f"Seat {n} won": it for n, it in enumerate(result["seat_wins"], start=1)}
    chart = share_chart("Results by seat", shares | {"Drawn": result["draws"]})
    return section(
        "Outcomes", note(_endings(result)), *more, details(chart) if result["games"] else None
    )


def warnings(result: Document) -> list[Block]:
    return [note(f"Warning: {warning}", tone="warn") for warning in result["warnings"]]


def _endings(result: Document) -> str:
    if not result["games"]:
        return "No game has been played yet."
    wins = ", ".join(f"seat {n} won {it:,}" for n, it in enumerate(result["seat_wins"], start=1))
    draws = f", {result['draws']:,} drawn" if result["draws"] else ""
    noun = ("match", "matches") if "match" in result else ("game", "games")
    played = counted(result["games"], *noun)
    reasons = ", ".join(f"{why} {count:,}" for why, count in result["reasons"].items())
    length = f"{result['mean_plies']:.0f} plies on average"
    return f"{played} of {length}: {wins}{draws}. Endings: {reasons}."
