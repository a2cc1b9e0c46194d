"""A result's tables as flat rows, and as pandas's data frames."""

from collections.abc import Iterable, Mapping
from typing import Any

from plyworks_engine.errors import InputError, PlyworksError

Row = dict[str, Any]

_USUAL = ("positions", "standings", "moves", "main_lines", "rounds", "parameters")
_OF_EACH_POSITION = ("moves", "lines", "fills")


def rows_of(
    result: Mapping[str, Any] | Iterable[Mapping[str, Any]], table: str | None
) -> list[Row]:
    """A result without a table of its own gives one row."""
    if not isinstance(result, Mapping):
        documents = list(result)
        return [_flat(it) for it in documents] if table is None else _of_positions(documents, table)
    if "progress" in result and "result" in result:  # A job's document.
        result = result["result"] or {}
    tables = [name for name, it in result.items() if _is_table(name, it)]
    if table is None:
        usual = [name for name in _USUAL if name in tables]
        return rows_of(result, usual[0]) if usual else [_flat(result)]
    if table in tables:
        found = result[table]
        if isinstance(found, Mapping):
            return [{"name": name, "value": value} for name, value in found.items()]
        return [_flat(it) for it in found]
    if "positions" in tables and table in _OF_EACH_POSITION:
        return _of_positions(result["positions"], table)
    others = f"choose from {', '.join(tables)}" if tables else "it has none"
    raise InputError(f"the result has no table {table!r:.60}: {others}")


def data_frame(rows: list[Row]) -> Any:
    try:
        import pandas
    except ImportError:
        raise PlyworksError("this needs pandas: install it with `pip install pandas`") from None
    return pandas.DataFrame(rows)


def _of_positions(positions: list[Any], table: str) -> list[Row]:
    if positions and not any(table in it for it in positions):
        raise InputError(f"the positions have no {table!r:.60}: analyse with all_moves or lines")
    return [
        {name: it[name] for name in ("line", "position", "seat")} | _flat(valued)
        for it in positions
        for valued in it.get(table, ())
    ]


def _is_table(name: str, value: object) -> bool:
    if name == "parameters":
        return isinstance(value, Mapping)
    return isinstance(value, list) and all(isinstance(it, Mapping) for it in value)


def _flat(document: Mapping[str, Any], prefix: str = "") -> Row:
    """`played: {move}` becomes `played_move`. Tables within a row are left out."""
    row: Row = {}
    for name, value in document.items():
        if isinstance(value, Mapping):
            row |= _flat(value, f"{prefix}{name}_")
        elif not (isinstance(value, list) and value and isinstance(value[0], Mapping)):
            row[f"{prefix}{name}"] = value
    return row
