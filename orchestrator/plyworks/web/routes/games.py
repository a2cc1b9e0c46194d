"""The installed games, and the art that they bring for the page."""

from typing import Any

from fastapi import APIRouter
from fastapi.responses import FileResponse

from plyworks.api.callers import Right, needs
from plyworks.api.errors import Refusal
from plyworks_engine.api.capabilities import Trainable
from plyworks_engine.api.game import Game, options_of
from plyworks_engine.games import fault_of, folder_of, installed, working_games

router = APIRouter(tags=["games"])

_ART = ("art.js", "art.css")


def _described(game: type[Game]) -> dict[str, Any]:
    return options_of(game) | {
        "search_parameters": [it._asdict() for it in game.search_parameters],
        "takes_weights": getattr(game, "inputs", None) is not Trainable.inputs,
    }


@router.get("/api/games", dependencies=[needs(Right.VIEW)])
def list_games() -> dict[str, Any]:
    """The server's games with their options, and what is wrong with any that is broken."""
    plugins = installed()
    return {
        "games": [_described(it) | {"version": plugins[it.name].version} for it in working_games()],
        "broken": {name: fault for name in plugins if (fault := fault_of(name))},
    }


# Visitors at a table draw a board without signing in, so this is as open as the page's own files.
@router.get("/static/games/index.json", include_in_schema=False, dependencies=[needs(Right.NONE)])
def list_games_for_the_page() -> list[dict[str, Any]]:
    return [
        _described(game) | {"art": [it for it in _ART if (folder_of(game) / "page" / it).is_file()]}
        for game in working_games()
    ]


@router.get(
    "/static/games/{name}/{file}", include_in_schema=False, dependencies=[needs(Right.NONE)]
)
def read_art(name: str, file: str) -> FileResponse:
    for game in working_games():
        if game.name == name and file in _ART and (folder_of(game) / "page" / file).is_file():
            return FileResponse(folder_of(game) / "page" / file)
    raise Refusal(404, "no game has such a file")
