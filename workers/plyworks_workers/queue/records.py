"""Every structured value in Redis is a msgpack pair: the format's version, then the value."""

from typing import Any

import msgpack

from plyworks_workers.queue.errors import ClusterError

FORMAT = 1


def pack(value: object) -> bytes:
    packed: bytes = msgpack.packb((FORMAT, value))
    return packed


def unpack(record: bytes) -> Any:
    version, value = msgpack.unpackb(record)
    require_known_format(version)
    return value


def require_known_format(version: int) -> None:
    if version > FORMAT:
        raise ClusterError(
            f"this Redis holds Plyworks data in format {version}, and this release reads up to "
            f"format {FORMAT}: upgrade Plyworks"
        )
