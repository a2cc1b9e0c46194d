"""Results in pandas and in notebooks."""

from collections.abc import Iterable, Mapping
from typing import Any

from plyworks.records.frames import data_frame, rows_of
from plyworks.records.notebook import job_html, result_html


def to_pandas(
    result: Mapping[str, Any] | Iterable[Mapping[str, Any]], table: str | None = None
) -> Any:
    """A data frame of a result's main table, or of one such as "moves" or "crosstable".

    It also takes a book's probe, and any list of documents, such as `job.games()`.
    """
    return data_frame(rows_of(result, table))


def show(result: Mapping[str, Any]) -> object:
    """What a notebook draws for a result, a job's document or a book's probe."""
    return _Drawing(job_html(result) if "progress" in result else result_html(result))


class _Drawing:
    def __init__(self, html: str) -> None:
        self._html = html

    def __repr__(self) -> str:
        return "<a drawing for a notebook>"

    def _repr_html_(self) -> str:
        return self._html
