"""Converts NumPy and pandas values to plain Python ones, without importing those libraries."""

from collections.abc import Mapping
from typing import Any

_DEEPEST = 8  # Nothing in a job is nested further, and its model refuses what is.
_PLAIN = (str, int, float, bool, type(None))


def plain(value: Any, depth: int = 0) -> Any:
    """NumPy's numbers, texts and arrays, and pandas's columns, become Python's own."""
    if type(value) in _PLAIN or depth > _DEEPEST:
        return value
    if isinstance(value, Mapping):
        return {plain(key, _DEEPEST): plain(it, depth + 1) for key, it in value.items()}
    if type(value) in (list, tuple):
        return type(value)([plain(it, depth + 1) for it in value])
    return plain(value.tolist(), depth + 1) if hasattr(value, "tolist") else value
