"""A network with one hidden layer, in 16-bit integers, so that it gives the same on any host."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plyworks_engine.native.jit import intrinsic
from plyworks_engine.native.network_shape import BIAS, ONE, OUTPUT_SHIFT, SQUARE_SHIFT, WIDTH
from plyworks_engine.native.pointers import Pointer

_CACHE_LINE = 64
_SHORTS = ir.VectorType(ir.IntType(16), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)


@intrinsic
def _respond(typing: Any, rows: Any, found: Any, count: Any, output: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows, found, count, output = args

        def row(address: Any, number: Any) -> Any:
            table = builder.inttoptr(address, _SHORTS.as_pointer())
            return builder.load(builder.gep(table, [number]), align=_CACHE_LINE)

        total = cgutils.alloca_once_value(builder, _SHORTS([BIAS] * WIDTH))
        with cgutils.for_range(builder, count) as loop:
            number = builder.load(builder.gep(found, [loop.index]))
            builder.store(builder.add(builder.load(total), row(rows, number)), total)
        sums = builder.load(total)
        for relation, bound in (("<", _SHORTS(None)), (">", _SHORTS([ONE] * WIDTH))):
            sums = builder.select(builder.icmp_signed(relation, sums, bound), bound, sums)
        wide = builder.zext(sums, _INTS)
        squares = builder.lshr(builder.mul(wide, wide), _INTS([SQUARE_SHIFT] * WIDTH))
        # Seen as shorts, they are multiplied in pairs.
        squares = builder.sext(builder.trunc(squares, _SHORTS), _INTS)
        shape = ir.FunctionType(_INTS.element, [_INTS])
        add_up = cgutils.get_or_insert_function(
            builder.module, shape, f"llvm.vector.reduce.add.v{WIDTH}i32"
        )

        def head(number: int) -> Any:
            weights = builder.sext(row(output, count.type(number)), _INTS)
            weighted = builder.call(add_up, [builder.mul(squares, weights)])
            return builder.ashr(builder.sext(weighted, count.type), count.type(OUTPUT_SHIFT))

        return context.make_tuple(builder, signature.return_type, [head(0), head(1)])

    return types.UniTuple(types.int64, 2)(types.int64, found, types.int64, types.int64), emit


# A score and its spread, from the rows' address, so many row numbers, and a layer's address.
respond = cast(Callable[[int, Pointer, int, int], tuple[int, int]], _respond)
