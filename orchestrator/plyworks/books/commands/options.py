"""Options that several `plyworks book` commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from plyworks.terminal import options

BookPath = Annotated[str, typer.Argument(metavar="BOOK", help="A book file.")]
Out = Annotated[str, typer.Option("--out", "-o", metavar="BOOK", help="The file to write.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", "--force", help="Replace that file if it exists.")
]


def _roots(metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Roots")


def _growth(metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Growth")


def _build_options(
    *,
    rules: options.Rules = None,
    position: options.PositionText = None,
    moves: options.Moves = None,
    armies: options.Armies = None,
    roster: options.Roster = None,
    file: Annotated[
        str | None, _roots("FILE", "A position, a move list or armies on each line.", "--file")
    ] = None,
    random_setups: Annotated[int | None, _roots("N", "So many random Kamisado setups.")] = None,
    seed: Annotated[int | None, _roots("N", "Chooses the setups. The default is 1.")] = None,
    winners_only: Annotated[
        bool, _roots(None, "Faster: find who wins, and not in how many plies.", "--winners-only")
    ] = False,
    games: Annotated[
        str | None, _roots("ID|FILE", "Add the openings of a tournament's or self-play's games.")
    ] = None,
    plies: Annotated[int | None, _roots("N", "How much of each game. The default is 12.")] = None,
    width: Annotated[
        float | None, _growth("W", "From 0 (best-first) to 1 (full width). The default is 0.5.")
    ] = None,
    nodes: Annotated[
        int | None, _growth("N", "Search each move this many nodes. Kamisado: 2,500.")
    ] = None,
    depth: Annotated[
        int | None, _growth("N", "Or this many plies, counting the move. SpecDescent: 3.")
    ] = None,
    prove: Annotated[
        bool, _growth(None, "Try to prove every move, and not only the roots.", "--prove")
    ] = False,
    solve: Annotated[bool, _growth(None, "The same, with exact distances.", "--solve")] = False,
    proof_nodes: Annotated[
        int | None, _growth("N", "Give up an attempt at a proof after this many nodes.")
    ] = None,
    detach: options.Detach = False,
    priority: options.Priority = 0,
    key: options.Key = None,
    json: options.Json = False,
    redis: options.RedisUrl = None,
    password_file: options.PasswordFile = None,
) -> None:
    """Only its signature is used."""


def with_build_options(command: Callable[..., None]) -> Callable[..., None]:
    """Shows Typer the options of both `build` and `extend` in place of a command's `**shared`."""
    signature = inspect.signature(command, eval_str=True)
    own = list(signature.parameters.values())[:-1]
    parameters = [*own, *inspect.signature(_build_options).parameters.values()]
    vars(command)["__signature__"] = signature.replace(parameters=parameters)
    command.__annotations__ = {it.name: it.annotation for it in parameters}
    return command
