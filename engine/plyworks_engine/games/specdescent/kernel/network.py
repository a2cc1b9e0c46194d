"""A network with one hidden layer, in 16-bit integers so that its results repeat on any processor.

Its weights are rows of WIDTH numbers. A position's rows are summed, each sum is clipped to 0..ONE
and squared, and the output row for that count of pieces weighs the squares.
"""

from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from plyworks_engine.games.specdescent.kernel import rows
from plyworks_engine.kernel import Pointer, intrinsic

WEIGHTS_FILE = "network.npy"
WIDTH = 32
ONE = 511
SQUARE_SHIFT = 6  # Keeps the weighted sum of the squares within 32 bits.
OUTPUTS = rows.COUNT  # The output rows follow the others, one for each ARMIES row.
OUTPUT_SHIFT = 13  # From that sum to a score.

_ROW_BYTES = 2 * WIDTH
_SHORTS = ir.VectorType(ir.IntType(16), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_SCRATCH_WORDS = 64


@cache
def stored(name: str) -> NDArray[np.int16]:
    """A file of fitted numbers that comes with the package."""
    with files(__package__).joinpath(name).open("rb") as file:
        numbers: NDArray[np.int16] = np.load(file)
    return numbers


def _aligned(numbers: NDArray[np.int16]) -> NDArray[np.int16]:
    """A copy in which each row fills one cache line."""
    spare = np.zeros(numbers.size + WIDTH, np.int16)
    start = -spare.ctypes.data % _ROW_BYTES // 2
    spare[start : start + numbers.size] = numbers.ravel()
    return spare[start : start + numbers.size]


# Loaded on import, so that there is only ever one copy for the tables to point to.
WEIGHTS = _aligned(stored(WEIGHTS_FILE).reshape(OUTPUTS + rows.PIECES, WIDTH))


@intrinsic
def _scratch(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.IntType(64), size=_SCRATCH_WORDS)

    return types.CPointer(types.int64)(), emit


@intrinsic
def _respond(typing: Any, address: Any, found: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address, found, count = args
        table = builder.inttoptr(address, _SHORTS.as_pointer())

        def row(number: Any) -> Any:
            return builder.load(builder.gep(table, [number]), align=_ROW_BYTES)

        total = cgutils.alloca_once_value(builder, _SHORTS(None))
        with cgutils.for_range(builder, count) as loop:
            number = builder.load(builder.gep(found, [loop.index]))
            builder.store(builder.add(builder.load(total), row(number)), total)
        sums = builder.load(total)
        for relation, bound in (("<", _SHORTS(None)), (">", _SHORTS([ONE] * WIDTH))):
            sums = builder.select(builder.icmp_signed(relation, sums, bound), bound, sums)
        wide = builder.zext(sums, _INTS)
        squares = builder.lshr(builder.mul(wide, wide), _INTS([SQUARE_SHIFT] * WIDTH))
        output = row(builder.add(builder.load(found), count.type(OUTPUTS)))
        shape = ir.FunctionType(_INTS.element, [_INTS])
        name = f"llvm.vector.reduce.add.v{WIDTH}i32"
        weighted = builder.call(
            cgutils.get_or_insert_function(builder.module, shape, name),
            [builder.mul(squares, builder.sext(output, _INTS))],
        )
        return builder.ashr(builder.sext(weighted, count.type), count.type(OUTPUT_SHIFT))

    return types.int64(types.int64, found, types.int64), emit


# Room on the caller's stack for a position's row numbers.
scratch = cast(Callable[[], Pointer], _scratch)
# The score from the weights at an address, for so many row numbers. The first is the ARMIES row.
respond = cast(Callable[[int, Pointer, int], int], _respond)
