"""A lobby table as one of its players or an onlooker sees it, and the lobby's fixed choices."""

from typing import Any

from plyworks.play.boards import board_view
from plyworks.play.lobby.movement import movement_words
from plyworks.play.lobby.seating import COLOURS, ENGINE_DEPTHS, Player
from plyworks.play.lobby.table import ARMY_SECONDS, SUPER_SECONDS, LobbyTable, clock_name
from plyworks.play.lobby.timed_game import Exit, TimedGame, first_drop_seconds
from plyworks.present.words import forfeit_text
from plyworks_engine.games.specdescent.armies import ARMY_PRICE, ARMY_SIZE
from plyworks_engine.games.specdescent.roster import MAX_CHARACTERS, Roster
from plyworks_workers.players.clocks import PRESETS


def lobby_choices() -> dict[str, Any]:
    clocks = {str(seats): list(map(clock_name, controls)) for seats, controls in PRESETS.items()}
    return {"clocks": clocks, "levels": list(ENGINE_DEPTHS), "roster_limit": MAX_CHARACTERS}


def table_summary(table: LobbyTable) -> dict[str, Any]:
    return {
        "id": table.id,
        "phase": table.phase,
        "seats": table.seats,
        "clock": clock_name(table.control),
        "names": [player.name for player in table.players],
        "custom_roster": None if table.roster_text is None else table.roster.name,
        "result": result_sentence(table),
    }


def table_view(table: LobbyTable, now: float, you: Player | None) -> dict[str, Any]:
    """Rivals' armies stay hidden until play begins."""
    players = [
        {
            "seat": None if table.phase in ("waiting", "closed") else seat,
            "name": player.name,
            "is_engine": player.level is not None,
            "is_you": player is you,
            "colour": player.colour,
            "army": player.army if table.game or player is you else None,
            "is_army_dealt": player is you and player.is_army_dealt,
            "is_ready": player.is_ready,
            "has_left": player.has_left,
        }
        for seat, player in enumerate(table.players, start=1)
    ]
    return table_summary(table) | {
        "revision": table.revision,
        "players": players,
        "first_drop_seconds": first_drop_seconds(table.control),
        "phase_seconds": {"armies": ARMY_SECONDS, "supers": SUPER_SECONDS}.get(table.phase),
        "phase_seconds_left": None if table.phase_ends is None else max(table.phase_ends - now, 0),
        "levels": list(ENGINE_DEPTHS),
        "colours": COLOURS if table.seats == 3 else [],
        "army_size": ARMY_SIZE[table.seats],
        "army_price": ARMY_PRICE[table.seats],
        "roster": _roster(table.roster),
        "roster_text": table.roster_text if table.is_over else None,
        "game": _game(table, table.game, now) if table.game else None,
    }


def exit_sentence(table: LobbyTable, leaving: Exit) -> str:
    deed = "lost the last piece" if leaving.reason == "captured" else forfeit_text(leaving.reason)
    return f"{table.players[leaving.seat - 1].name} (seat {leaving.seat}) {deed}."


def result_sentence(table: LobbyTable) -> str | None:
    if table.game is None or (outcome := table.game.position.outcome) is None:
        return None
    if outcome.winner is not None:
        return f"{table.players[outcome.winner - 1].name} (seat {outcome.winner}) wins."
    if outcome.reason == "stalemate":
        return "A draw: the seat to move has no legal move."
    return f"A draw: {table.game.position.quiet_limit} plies have passed without a capture."


def points(table: LobbyTable) -> list[float] | None:
    """By seat, once the game is over."""
    outcome = table.game.position.outcome if table.game else None
    if outcome is None:
        return None
    sharing = outcome.drawn_seats or (outcome.winner,)
    return [(seat in sharing) / len(sharing) for seat in range(1, table.seats + 1)]


def _game(table: LobbyTable, game: TimedGame, now: float) -> dict[str, Any]:
    extra = 0 if table.is_over else max(game.turn_began + game.allowance - now, 0)
    return {
        "armies": game.armies,
        "moves": game.moves,
        "movers": game.movers,
        "exits": [it.model_dump() | {"text": exit_sentence(table, it)} for it in game.exits],
        "board": board_view(game.position),
        "clocks": [game.seconds_left(seat, now) for seat in range(1, table.seats + 1)],
        "extra_seconds": extra,
        "result": result_sentence(table),
        "points": points(table),
    }


def _roster(roster: Roster) -> list[dict[str, Any]]:
    """Each step is `[right, forward, reach]`, as the piece's owner sees it.

    The `words` are for its moves, and then for each level of its Super.
    """
    return [
        {"letter": it.letter, "name": it.name, "price": it.price}
        | {"moves": it.moves, "supers": it.supers}
        | {"words": [movement_words(pattern) for pattern in (it.moves, *it.supers)]}
        for it in roster.types.values()
    ]
