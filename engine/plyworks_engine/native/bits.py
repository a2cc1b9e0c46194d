"""Single instructions on 64-bit words. All but `signed` exist only in compiled code."""

from collections.abc import Callable
from functools import reduce
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plyworks_engine.native.jit import inline, intrinsic

_WORD = ir.IntType(64)
_DOUBLE_WORD = ir.IntType(128)
_ZERO_IS_DEFINED = ir.IntType(1)(0)


def signed(word: int) -> int:
    """The int64 with these 64 bits. Numba would make a larger constant a uint64."""
    return (word + 2**63) % 2**64 - 2**63


def _unary(emit: Callable[..., Any], result: Any = types.int64) -> Callable[[int], int]:
    def instruction(typing: Any, word: Any) -> Any:
        return result(types.int64), lambda context, builder, _, args: emit(builder, *args)

    return cast(Callable[[int], int], intrinsic(instruction))


def _binary(emit: Callable[..., Any]) -> Callable[[int, int], int]:
    def instruction(typing: Any, first: Any, second: Any) -> Any:
        signature = types.int64(types.int64, types.int64)
        return signature, lambda context, builder, _, args: emit(builder, *args)

    return cast(Callable[[int, int], int], intrinsic(instruction))


def _fold_product(builder: Any, first: Any, second: Any) -> Any:
    product = builder.mul(builder.zext(first, _DOUBLE_WORD), builder.zext(second, _DOUBLE_WORD))
    return builder.trunc(builder.xor(product, builder.lshr(product, _DOUBLE_WORD(64))), _WORD)


# The value as a plain int64, whether it was a literal, a bool or a narrower integer.
int64 = _unary(lambda builder, word: word)
# An index into an array, which spares the check for a negative one. Do no arithmetic on it.
index = _unary(lambda builder, word: word, types.uint64)
count_bits = _unary(lambda builder, word: builder.ctpop(word))
# The number of the lowest bit that is set, or 64 if none is.
lowest_bit = _unary(lambda builder, word: builder.cttz(word, _ZERO_IS_DEFINED))
# The number of the highest bit that is set, or -1 if none is.
highest_bit = _unary(
    lambda builder, word: builder.sub(_WORD(63), builder.ctlz(word, _ZERO_IS_DEFINED))
)
# On a bitboard, this swaps rank 1 with rank 8, and so on.
reverse_bytes = _unary(lambda builder, word: builder.bswap(word))
# `>>` that fills with zeros.
shift_right = _binary(lambda builder, word, count: builder.lshr(word, count))
_folded_product = _binary(_fold_product)


@intrinsic
def _select(typing: Any, condition: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        choice = builder.select(*args)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return types.int64(types.boolean, types.int64, types.int64), emit


# `chosen if condition else otherwise` without a branch, for conditions that cannot be predicted.
select = cast(Callable[[bool, int, int], int], _select)


@intrinsic
def _dot(typing: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(*(cgutils.unpack_tuple(builder, words) for words in args), strict=True)
        return reduce(builder.add, [builder.mul(*pair) for pair in pairs])

    return types.int64(first, second), emit


# The sum of the products of two tuples of int64, unrolled so that constant ones fold away.
dot = cast(Callable[[tuple[int, ...], tuple[int, ...]], int], _dot)

_SCRAMBLERS = tuple(
    signed(word) for word in (0x9E3779B97F4A7C15, 0xD1B54A32D192ED03, 0xAEF17502108EF2D9)
)


@inline
def mix(first: int, second: int) -> int:
    """A 64-bit hash of two words. Chain it to hash more: `mix(mix(a, b), c)`."""
    scrambled = _folded_product(first ^ _SCRAMBLERS[0], _SCRAMBLERS[1])
    return _folded_product(scrambled ^ second, _SCRAMBLERS[2])
