"""Streams a file that `numpy.load` opens, without ever holding a whole array."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from numpy.lib.format import dtype_to_descr, write_array_header_1_0
from numpy.typing import DTypeLike, NDArray


class Column(NamedTuple):
    name: str
    dtype: DTypeLike
    shape: tuple[int, ...]  # Of the whole array.
    parts: Iterable[NDArray[Any]]  # Its rows, some at a time.

    @classmethod
    def constant(cls, name: str, value: int | str) -> "Column":
        array = np.array(value)
        return cls(name, array.dtype, (), [array])


class _Outlet(io.BytesIO):
    """It cannot seek, so `ZipFile` never goes back to bytes that have been sent."""

    def tell(self) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        piece = self.getvalue()
        self.seek(0)
        self.truncate()
        return piece


def write(columns: Iterable[Column]) -> Iterator[bytes]:
    outlet = _Outlet()
    with ZipFile(outlet, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, dtype, shape, parts in columns:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                kind = dtype_to_descr(np.dtype(dtype))
                header = {"descr": kind, "fortran_order": False, "shape": shape}
                write_array_header_1_0(member, header)
                for part in parts:
                    member.write(np.ascontiguousarray(part, dtype).data)
                    yield outlet.drain()
    yield outlet.drain()
