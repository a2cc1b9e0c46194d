"""A board in the terminal. Its letters say all that its colours do."""

from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from plyworks.terminal.tables import counted
from plyworks_engine.diagram import Cell, Diagram
from plyworks_engine.game import Position


def position_view(position: Position) -> list[RenderableType]:
    view: list[RenderableType] = [board(position.diagram()), f"Position: {position.text}"]
    if position.outcome is None:
        moves = position.legal_moves()
        view.append(Text(f"Legal moves ({len(moves)}): {' '.join(moves)}"))
    else:
        if isinstance(points := position.outcome.details.get("points"), int):
            view.append(f"The round scores {counted(points, 'point')}.")
        next_round = position.outcome.details.get("next_round")
        for side, text in next_round.items() if isinstance(next_round, dict) else ():
            view.append(f"Next round, refilled from the {side}: {text}")
    return view


def board(diagram: Diagram) -> Text:
    longest = max(len(cell.piece) for row in diagram.rows for cell in row)
    width = max(longest, 1) + 4
    text = Text(no_wrap=True)
    ranks = len(diagram.rows)
    margin = len(str(ranks))
    for above, row in enumerate(diagram.rows):
        text.append(f"{ranks - above:{margin}} ")
        for cell in row:
            text.append(_square(cell, width))
        text.append("\n")
    files = "".join(file.center(width) for file in diagram.file_labels).rstrip()
    return text.append("\n".join([f"{'':{margin}} {files}", *diagram.notes]))


def _square(cell: Cell, width: int) -> Text:
    ground = Style(bgcolor=cell.background, color=_ink_on(cell.background))
    if not cell.piece:
        return Text((cell.ground or ".").center(width), ground)
    opening, closing = "><" if cell.must_move else "[]"
    ink = cell.piece_colour or None
    piece = Style(color=ink, bgcolor=cell.piece_background or None, bold=True)
    square = Text.assemble((f"{opening}{cell.piece}{closing}", piece), style=ground)
    square.align("center", width)
    return square


def _ink_on(background: str) -> str:
    red, green, blue = bytes.fromhex(background[1:])
    return "#202020" if 299 * red + 587 * green + 114 * blue > 128_000 else "#f0f0f0"
