"""The NNUE's forward pass, in 16-bit integers so that every host gets the same result.

It sums the active inputs' rows afresh for each position, and keeps no incremental accumulator.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plyworks_engine.native.jit import intrinsic
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.nnue.architecture import (
    BIAS,
    MIXER_SHIFT,
    ONE,
    OUTPUT_SHIFT,
    OWN_GROUP,
    SQUARE_SHIFT,
    WIDTH,
)

_CACHE_LINE = 64
_SHORT, _INT, _WORD = (ir.IntType(bits) for bits in (16, 32, 64))
_SHORTS, _INTS = ir.VectorType(_SHORT, WIDTH), ir.VectorType(_INT, WIDTH)
_LANES = 16  # Units mixed at a time: as many as the widest registers hold.
_CHAINS = 4  # Separate sums for each unit, so that no product waits for the one before.


def _load(builder: Any, kind: Any, address: Any, number: Any) -> Any:
    table = builder.inttoptr(address, kind.as_pointer())
    return builder.load(builder.gep(table, [number]), align=_CACHE_LINE)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    shape = ir.FunctionType(result, [it.type for it in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)


def _pick(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(lanes))(lanes))


def _clipped(builder: Any, sums: Any) -> Any:
    for relation, bound in (("<", sums.type(None)), (">", sums.type([ONE] * WIDTH))):
        sums = builder.select(builder.icmp_signed(relation, sums, bound), bound, sums)
    return sums


def _add_rows(builder: Any, rows: Any, found: Any, count: Any) -> tuple[Any, Any]:
    """The loose inputs' sums, and the two pools' address. Backwards, a marker ends its group."""
    total = cgutils.alloca_once_value(builder, _SHORTS([BIAS] * WIDTH))
    pools = cgutils.alloca_once(builder, _SHORTS, size=2)
    for side in range(2):
        builder.store(_SHORTS(None), builder.gep(pools, [_WORD(side)]))
    last = builder.sub(count, _WORD(1))
    with cgutils.for_range(builder, count) as loop:
        number = builder.load(builder.gep(found, [builder.sub(last, loop.index)]))
        sums = builder.load(total)
        with builder.if_else(builder.icmp_signed("<", number, _WORD(OWN_GROUP))) as (row, marker):
            with row:
                builder.store(builder.add(sums, _load(builder, _SHORTS, rows, number)), total)
            with marker:
                pool = builder.gep(pools, [builder.and_(number, _WORD(1))])
                terms = builder.load(pool), _clipped(builder, sums)
                builder.store(_call(builder, f"llvm.sadd.sat.v{WIDTH}i16", _SHORTS, *terms), pool)
                builder.store(_SHORTS([BIAS] * WIDTH), total)
    return builder.load(total), pools


def _mixed(builder: Any, mixer: Any, pools: Any) -> Any:
    """Takes the pools' units in pairs, in the form that processors have one instruction for."""
    ints, shorts = ir.VectorType(_INT, _LANES), ir.VectorType(_SHORT, 2 * _LANES)
    parts = WIDTH // _LANES
    chains = [cgutils.alloca_once_value(builder, ints(None)) for _ in range(parts * _CHAINS)]
    pairs = builder.bitcast(pools, _INT.as_pointer())
    with cgutils.for_range(builder, _WORD(WIDTH // _CHAINS)) as loop:
        for place, chain in enumerate(chains):
            number = builder.add(builder.mul(loop.index, _WORD(len(chains))), _WORD(place))
            row = builder.add(builder.mul(loop.index, _WORD(_CHAINS)), _WORD(place // parts))
            pair = builder.load(builder.gep(pairs, [row]))
            pair = builder.insert_element(ints(None), pair, _INT(0))
            repeated = builder.bitcast(_pick(builder, pair, pair, [0] * _LANES), shorts)
            factors = repeated, _load(builder, shorts, mixer, number)
            products = builder.mul(
                *(builder.sext(it, ir.VectorType(_INT, 2 * _LANES)) for it in factors)
            )
            even, odd = (
                _pick(builder, products, products, [*range(it, 2 * _LANES, 2)]) for it in (0, 1)
            )
            builder.store(builder.add(builder.load(chain), builder.add(even, odd)), chain)
    low, high = (reduce(builder.add, map(builder.load, chains[it::parts])) for it in range(parts))
    return builder.ashr(_pick(builder, low, high, [*range(WIDTH)]), _INTS([MIXER_SHIFT] * WIDTH))


@intrinsic
def _forward(typing: Any, rows: Any, mixer: Any, found: Any, count: Any, output: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        rows, mixer, found, count, output = args
        loose, pools = _add_rows(builder, rows, found, count)
        sums = builder.add(builder.sext(loose, _INTS), _mixed(builder, mixer, pools))
        levels = _clipped(builder, sums)
        squares = builder.lshr(builder.mul(levels, levels), _INTS([SQUARE_SHIFT] * WIDTH))
        # Seen as shorts, they are multiplied in pairs.
        squares = builder.sext(builder.trunc(squares, _SHORTS), _INTS)

        def head(number: int) -> Any:
            weights = builder.sext(_load(builder, _SHORTS, output, _WORD(number)), _INTS)
            products = builder.mul(squares, weights)
            weighted = _call(builder, f"llvm.vector.reduce.add.v{WIDTH}i32", _INT, products)
            return builder.ashr(builder.sext(weighted, _WORD), _WORD(OUTPUT_SHIFT))

        return context.make_tuple(builder, signature.return_type, [head(0), head(1)])

    word = types.int64
    return types.UniTuple(word, 2)(word, word, found, word, word), emit


# forward(rows, mixer, inputs, count, output_layer) gives a score and its spread.
forward = cast(Callable[[int, int, Pointer, int, int], tuple[int, int]], _forward)
