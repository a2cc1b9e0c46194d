"""Keeps what a job says from becoming a further order to its bot."""

from plyworks_engine.api.move_lists import excerpt
from plyworks_workers.players.errors import SettingError


def one_line(order: str) -> str:
    """A second line could set any option, such as the file to which an engine writes its log."""
    if "\n" in order or "\r" in order:
        raise SettingError(f"a bot cannot be sent {excerpt(order)}, which has a line break")
    return order
