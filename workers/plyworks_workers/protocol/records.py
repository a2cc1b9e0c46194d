"""Every structured value in Redis is a msgpack pair: the format's version, then the value."""

from typing import Any

import msgpack

from plyworks_workers.errors import ClusterError

FORMAT = 2


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb((FORMAT, value))
    return packed


def unpack(record: bytes) -> Any:
    try:
        version, value = msgpack.unpackb(record)
        require_known_format(version)
    except (ValueError, TypeError) as error:
        raise ClusterError(
            "a record that this request needs is damaged in Redis: restore a backup, or delete "
            "the job that it belongs to"
        ) from error
    return value


def is_current(record: bytes) -> bool:
    """Whether the present format wrote it. A migration rewrites only the records that change."""
    return record[1:2] == bytes([FORMAT])


def content(record: bytes) -> memoryview:
    """The packed value without its version, for a digest that outlasts a migration."""
    return memoryview(record)[2:]


def require_known_format(version: int) -> None:
    if version > FORMAT:
        raise ClusterError(
            f"this Redis holds Plyworks data in format {version}, and this release reads up to "
            f"format {FORMAT}: upgrade Plyworks"
        )
