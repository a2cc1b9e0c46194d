"""Options that several `plyworks book` commands share."""

from typing import Annotated, Any

import typer


def _option(panel: str, metavar: str | None, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel=panel)


BookPath = Annotated[str, typer.Argument(metavar="BOOK", help="A book file.")]
Out = Annotated[str, typer.Option("--out", "-o", metavar="BOOK", help="The file to write.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", "--force", help="Replace that file if it exists.")
]

File = Annotated[
    str | None,
    _option("Roots", "FILE", "A position, a move list or armies on each line.", "--file"),
]
RandomSetups = Annotated[int | None, _option("Roots", "N", "So many random Kamisado setups.")]
Seed = Annotated[int | None, _option("Roots", "N", "Chooses the setups. The default is 1.")]
Games = Annotated[
    str | None,
    _option("Roots", "ID|FILE", "Add the openings of a tournament's or self-play's games."),
]
Plies = Annotated[
    int | None, _option("Roots", "N", "How much of each game to add. The default is 12.")
]

Width = Annotated[
    float | None,
    _option("Growth", "W", "From 0 (best-first) to 1 (full width). The default is 0.5."),
]
Nodes = Annotated[
    int | None, _option("Growth", "N", "Search each move this many nodes. Kamisado: 2,000.")
]
Depth = Annotated[
    int | None, _option("Growth", "N", "Or this many plies, counting the move. SpecDescent: 3.")
]
Prove = Annotated[
    bool, _option("Growth", None, "Try to prove every move, and not only the roots.", "--prove")
]
Solve = Annotated[bool, _option("Growth", None, "The same, with exact distances.", "--solve")]
ProofNodes = Annotated[
    int | None, _option("Growth", "N", "Give up an attempt at a proof after this many nodes.")
]
