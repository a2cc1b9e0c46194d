"""One game as boards, and how a job's games ended."""

from typing import Any

from rich.console import RenderableType

from plyworks.terminal.board import board
from plyworks.terminal.tables import counted
from plyworks_engine.api.game import Variant
from plyworks_engine.games import open_game


def boards_view(game: dict[str, Any]) -> list[RenderableType]:
    """Needs the document with its `positions`."""
    rules = open_game(Variant(game["game"], game.get("rules"), game.get("roster_text")))
    positions = [rules.parse_position(text) for text in game["positions"]]
    view: list[RenderableType] = [heading(game), "", board(positions[0].diagram())]
    for ply, move in enumerate(game["moves"]):
        outcome = positions[ply].outcome
        seat = outcome.winner if outcome and outcome.winner else positions[ply].seat
        origin = " (opening)" if ply < game["opening_plies"] else ""
        played = f"{ply + 1}. {game['players'][seat - 1]} (seat {seat}): {move}{origin}"
        view += ["", played, board(positions[ply + 1].diagram())]
    return [*view, "", *ending(game)]


def heading(game: dict[str, Any]) -> str:
    return f"Game {game['index']}: {' against '.join(game['players'])}, from {game['start']}"


def ending(game: dict[str, Any]) -> list[str]:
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


def endings_summary(result: dict[str, Any]) -> str:
    if not result["games"]:
        return "No game has been played yet."
    wins = ", ".join(f"seat {n} won {it:,}" for n, it in enumerate(result["seat_wins"], start=1))
    draws = f", {result['draws']:,} drawn" if result["draws"] else ""
    noun = ("match", "matches") if "match" in result else ("game", "games")
    played = counted(result["games"], *noun)
    reasons = ", ".join(f"{why} {count:,}" for why, count in result["reasons"].items())
    length = f"{result['mean_plies']:.0f} plies on average"
    return f"{played} of {length}: {wins}{draws}. Endings: {reasons}."


def warnings_view(result: dict[str, Any]) -> list[str]:
    return [f"Warning: {warning}" for warning in result["warnings"]]
