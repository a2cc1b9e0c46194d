"""A board in the terminal. Its letters say all that its colours do."""

from rich.console import RenderableType
from rich.style import Style
from rich.text import Text

from plyworks.records.drawing import ink_on
from plyworks.records.notation import Notation, separator, spell
from plyworks.records.positions import next_rounds
from plyworks.terminal.tables import counted
from plyworks_engine.api.diagram import Cell, Diagram
from plyworks_engine.api.game import Position
from plyworks_engine.api.match_position import round_of


def position_view(position: Position, notation: Notation = "squares") -> list[RenderableType]:
    view: list[RenderableType] = [board(position.diagram()), f"Position: {position.text}"]
    if moves := [spell(position, move, notation) for move in position.legal_moves()]:
        view.append(Text(f"Legal moves ({len(moves)}): {separator(notation).join(moves)}"))
    if outcome := round_of(position).outcome:
        if isinstance(points := outcome.details.get("points"), int):
            view.append(f"The round scores {counted(points, 'point')}.")
        next_round = next_rounds(position)
        for side, text in next_round.items() if next_round else ():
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
    ground = Style(bgcolor=cell.background, color=ink_on(cell.background))
    if not cell.piece:
        return Text((cell.ground or ".").center(width), ground)
    opening, closing = "><" if cell.must_move else "[]"
    ink = cell.piece_colour or None
    piece = Style(color=ink, bgcolor=cell.piece_background or None, bold=True)
    square = Text.assemble((f"{opening}{cell.piece}{closing}", piece), style=ground)
    square.align("center", width)
    return square
