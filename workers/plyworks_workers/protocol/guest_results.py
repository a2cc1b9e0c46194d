"""The quick check of what a guest sends: its size, its shape, and that it fits its task.

Whatever passes here can be unpacked and stored safely. Whether it is true is for `tasks.check`.
"""

import zlib
from collections.abc import Mapping
from itertools import count
from typing import Annotated, Any, Literal, NotRequired, TypeVar

import msgpack
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict  # Pydantic cannot read Python 3.11's own.

from plyworks_engine.errors import InputError
from plyworks_engine.values.scores import WIN, Verdict
from plyworks_workers.protocol import records

MOST_RESULT_BYTES = 4 * 2**20
MOST_UNPACKED_BYTES = 8 * 2**20  # Of all the games of one result.

_Item = TypeVar("_Item")
_Many = Annotated[tuple[_Item, ...], Field(fail_fast=True)]
_Count = Annotated[int, Field(ge=0, le=10**13)]
_Small = Annotated[int, Field(ge=0, le=10**6)]
_Score = Annotated[int, Field(ge=-WIN, le=WIN)]
_Seconds = Annotated[float, Field(ge=0, le=10**7)]
_Speed = Annotated[float, Field(ge=1e-4, le=1e4)]
_Seat = Annotated[int, Field(ge=1, le=3)]
_Word = Annotated[str, Field(max_length=300)]
_Text = Annotated[str, Field(max_length=20_000)]
_Line = tuple[_Score, _Many[_Word], _Small, Verdict | None, _Small | None, _Count, bool, tuple[()]]
_Finding = tuple[
    _Score, _Many[_Word], _Small, Verdict | None, _Small | None, _Count, bool, _Many[_Line]
]
_Faults = Annotated[_Many[tuple[_Small, _Seat, _Word, _Text, _Text]], Field(max_length=300)]


class _Extras(TypedDict, total=False):
    host: _Word
    host_speed: _Speed
    time_scale: _Speed
    options: _Many[dict[_Word, float]]
    opening: _Count
    lines: _Many[_Many[tuple[_Word, _Score]] | None]
    forfeits: _Faults
    faults: _Faults
    disputed_ply: _Small
    match_points: _Many[_Small]
    scores: _Many[_Score | None]
    depths: _Many[_Small | None]
    nodes: _Many[_Count | None]
    times: _Many[_Seconds | None]
    versions: _Many[_Word | None]
    log: _Many[tuple[_Seconds, _Seat | None, Literal["in", "out", "err", "note"], _Text]]


class _Result(TypedDict):
    nodes: _Count
    seconds: _Seconds


class _Run(TypedDict):
    first: _Count
    packed: bytes


class _Games(_Result):
    runs: _Many[_Run]
    played: _Small
    inherited: NotRequired[Literal[0]]
    notices: NotRequired[_Many[_Text]]
    whole: NotRequired[_Many[_Word]]
    failure: NotRequired[str]


class _Answer(TypedDict):
    number: _Count
    finding: _Finding
    seconds: _Seconds
    outran: bool


class _Searches(_Result):
    answers: _Many[_Answer]


class _Repeat(_Result):
    digests: _Many[Annotated[bytes, Field(max_length=32)]]
    failure: NotRequired[str]


def _shape(of: Any) -> TypeAdapter[Any]:
    """The tuple lends its settings to the dictionaries inside it."""
    config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    return TypeAdapter(tuple[int, of], config=config)


_GAMES, _SEARCHES, _REPEAT = _shape(_Games), _shape(_Searches), _shape(_Repeat)
_RUN = _shape(_Many[tuple[_Many[_Small], _Text, str, _Small, _Small, _Word, _Extras]])
_MAPS_AN_ITEM = 5  # A game has its extras, and in a tune the options of each seat.


def read_result(task: Mapping[str, Any], body: bytes) -> dict[str, Any]:
    """`body` is the packed result, with its `seconds`. An `InputError` says what is wrong."""
    if len(body) > MOST_RESULT_BYTES:
        raise InputError(
            f"the result has {len(body):,} bytes, and the limit is {MOST_RESULT_BYTES:,}"
        )
    if task["type"] not in ("games", "searches"):
        raise InputError(f"a task of type {task['type']!r} is not for guests")
    items = task[task["type"]]
    shape = _REPEAT if task.get("repeats") else _GAMES if task["type"] == "games" else _SEARCHES
    result: dict[str, Any] = _read(body, shape, len(items), "the result")
    if "failure" in result:
        return {key: result[key] for key in ("nodes", "seconds")} | {
            "failure": result["failure"][:1_000]
        }
    done = (
        result["played"]
        if shape is _GAMES
        else len(result.get("answers") or result.get("digests", ()))
    )
    if not 1 <= done <= len(items):
        raise InputError(f"the result has {done:,} {task['type']}, and its task has {len(items):,}")
    if shape is _GAMES:
        _require_games(items[:done], result["runs"])
    for search, answer in zip(items, result.get("answers", ()), strict=False):
        if answer["number"] != search["number"]:
            raise InputError(
                f"the result answers search {answer['number']}, where {search['number']} is due"
            )
    return result


def _require_games(indexes: list[int], runs: tuple[_Run, ...]) -> None:
    place, room = 0, MOST_UNPACKED_BYTES
    for run in runs:
        name, unpacker = f"the run from game {run['first']}", zlib.decompressobj()
        try:
            record = unpacker.decompress(run["packed"], room + 1)
        except zlib.error:
            raise InputError(f"{name} cannot be decompressed") from None
        if (room := room - len(record)) < 0:
            raise InputError(f"the games take more than the limit of {MOST_UNPACKED_BYTES:,} bytes")
        if not unpacker.eof or unpacker.unused_data:
            raise InputError(f"{name} cannot be decompressed")
        size = len(_read(record, _RUN, len(indexes), name))
        if not size or indexes[place : place + size] != [*range(run["first"], run["first"] + size)]:
            raise InputError(f"{name} does not hold the task's next games")
        place += size
    if place != len(indexes):
        raise InputError(f"the result says that it has {len(indexes):,} games, and has {place:,}")


def _read(record: bytes, shape: TypeAdapter[Any], items: int, name: str) -> Any:
    maps = count()

    def counted(found: dict[str, Any]) -> dict[str, Any]:
        """An empty map takes one byte here, and 64 once it is unpacked."""
        if next(maps) > _MAPS_AN_ITEM * items:
            raise ValueError
        return found

    try:
        found = msgpack.unpackb(record, use_list=False, object_hook=counted, max_map_len=10_000)
    except (ValueError, TypeError, msgpack.UnpackException):
        raise InputError(f"{name} is not a record that can be unpacked") from None
    try:
        shape.validate_python(found)
    except ValidationError as error:
        first = error.errors(include_input=False, include_url=False)[0]
        place = ".".join(map(str, first["loc"][1:]))
        raise InputError(f"{name} is malformed at {place!r:.80}: {first['msg'].lower()}") from None
    if found[0] != records.FORMAT:
        raise InputError(f"{name} is in format {found[0]}, and this cluster's is {records.FORMAT}")
    return found[1]
