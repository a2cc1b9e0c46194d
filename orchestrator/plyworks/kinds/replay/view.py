"""Presents a game that was played again, beside the stored one if they differ."""

from plyworks.kinds.tournament.games_view import Document, ending, heading
from plyworks.present.blocks import Block, Board, details, note, section, span, where_of
from plyworks.present.words import counted


def present(result: Document) -> list[Block]:
    game, stored = result["replayed"], result["stored"]
    origin = f"The stored game is game {result['index']} of job {result['job']}."
    back = details(note(span(origin, link={"job": result["job"], "game": result["index"]})))
    if game is None:
        return [note("The game has not been played again yet."), back]
    told = [heading(game), " ".join(game["moves"]), *ending(game)]
    again = section("Played again", *map(note, told), details(_board(game)))
    if result["identical"]:
        return [again, note("It is identical to the stored game.", tone="good"), back]
    shared = counted(result["shared_plies"], "ply", "plies")
    return [
        again,
        note(f"It differs from the stored game after {shared}.", tone="warn"),
        section("As stored", _board(stored), *map(note, ending(stored)), detail=True),
        back,
    ]


def _board(game: Document) -> Board:
    where = where_of(game, game["start"])
    where["moves"] = game["moves"]
    where["forfeits"] = [{"ply": it["ply"], "seat": it["seat"]} for it in game.get("forfeits", ())]
    return {"type": "board", "where": where, "players": game["players"]}
