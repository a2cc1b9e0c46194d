"""Options that several `plyworks book` commands share."""

from typing import Annotated

import typer

BookPath = Annotated[str, typer.Argument(metavar="BOOK", help="A book file.")]
Out = Annotated[str, typer.Option("--out", "-o", metavar="BOOK", help="The file to write.")]
