"""An OpenSpiel position for a person to look at."""

from typing import Any

from plyworks_engine.referee import Cell, Diagram


def draw(position: Any) -> Diagram:
    return Diagram(((Cell("#ffffff"),),), (f"Seat {position.seat} to move.", str(position.state)))
