"""Every structured value in Redis is a msgpack pair: the format's version, then the value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import msgpack

from plyworks_workers.errors import ClusterError

FORMAT = 1

# A named tuple's `_asdict()`. Packed as it is, it would lose its names, as 0.1.0's tasks did.
Fields = Mapping[str, Any] | Sequence[Any]

_T = TypeVar("_T")


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb((FORMAT, value))
    return packed


def unpack(record: bytes) -> Any:
    version, value = msgpack.unpackb(record)
    require_known_format(version)
    return value


def load(kind: Callable[..., _T], fields: Fields) -> _T:
    return kind(**fields) if isinstance(fields, Mapping) else kind(*fields)


def require_known_format(version: int) -> None:
    if version > FORMAT:
        raise ClusterError(
            f"this Redis holds Plyworks data in format {version}, and this release reads up to "
            f"format {FORMAT}: upgrade Plyworks"
        )
