"""Eight 64-bit words worked on at once, in compiled code only.

LLVM turns these into whichever vector instructions the processor has, or into plain ones.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Protocol, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from plyworks_engine.native.jit import intrinsic
from plyworks_engine.native.pointers import Pointer

LANES = 8

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, 8)
_BYTES = ir.VectorType(ir.IntType(8), 8)
_POSITIONS = ir.VectorType(ir.IntType(32), 8)


class Lanes(Protocol):
    """An integer beside lanes is copied to every lane. `>>` fills with zeros."""

    def __and__(self, other: Lanes | int) -> Lanes: ...
    def __or__(self, other: Lanes | int) -> Lanes: ...
    def __xor__(self, other: Lanes | int) -> Lanes: ...
    def __add__(self, other: Lanes | int) -> Lanes: ...
    def __mul__(self, other: Lanes | int) -> Lanes: ...
    def __sub__(self, other: Lanes | int) -> Lanes: ...
    def __lshift__(self, other: Lanes | int) -> Lanes: ...
    def __rshift__(self, other: Lanes | int) -> Lanes: ...
    def __rlshift__(self, other: int) -> Lanes: ...
    def __rrshift__(self, other: int) -> Lanes: ...


_LANES = type("LanesType", (types.Type,), {})("Lanes")
register_model(type(_LANES))(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _vector(builder: Any, value: Any) -> Any:
    if value.type == _VECTOR:
        return value
    first = builder.insert_element(_VECTOR(ir.Undefined), value, _WORD(0))
    return builder.shuffle_vector(first, first, _POSITIONS(None))


def _define_operator(function: Callable[[Any, Any], Any], instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Any:
        operands = {types.unliteral(left), types.unliteral(right)}
        return _LANES if _LANES in operands and operands <= {_LANES, types.int64} else None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*(_vector(builder, value) for value in args))

    type_callable(function)(lambda context: result_type)
    for pair in ((_LANES, _LANES), (_LANES, types.Integer), (types.Integer, _LANES)):
        lower_builtin(function, *pair)(emit)


_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.add, "add")
_define_operator(operator.sub, "sub")
_define_operator(operator.mul, "mul")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")


@intrinsic
def _spread_bytes(typing: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(args[0], _BYTES), _VECTOR)

    return _LANES(types.int64), emit


@intrinsic
def _lanes_of(typing: Any, words: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = _VECTOR(ir.Undefined)
        for lane, word in enumerate(cgutils.unpack_tuple(builder, args[0])):
            vector = builder.insert_element(vector, word, _WORD(lane))
        return vector

    return _LANES(types.UniTuple(types.int64, 8)), emit


@intrinsic
def _where_zero(typing: Any, tested: Any, chosen: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_zero = builder.icmp_unsigned("==", args[0], _VECTOR(None))
        return builder.select(is_zero, _vector(builder, args[1]), _vector(builder, args[2]))

    return _LANES(_LANES, types.unliteral(chosen), types.unliteral(otherwise)), emit


@intrinsic
def _zero_lanes(typing: Any, tested: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        is_zero = builder.icmp_unsigned("==", args[0], _VECTOR(None))
        return builder.zext(builder.bitcast(is_zero, ir.IntType(8)), _WORD)

    return types.int64(_LANES), emit


def _call(builder: Any, name: str, result: Any, values: Any) -> Any:
    shape = ir.FunctionType(result, [_VECTOR] * len(values))
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.v8i64")
    return builder.call(function, [_vector(builder, it) for it in values])


def _of_all(name: str) -> Callable[[Lanes], int]:
    def instruction(typing: Any, lanes: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return _call(builder, f"vector.reduce.{name}", _WORD, args)

        return types.int64(_LANES), emit

    return cast(Callable[[Lanes], int], intrinsic(instruction))


def _of_pairs(name: str) -> Callable[[Lanes, Lanes | int], Lanes]:
    def instruction(typing: Any, first: Any, second: Any) -> Any:
        signature = _LANES(_LANES, types.unliteral(second))
        return signature, lambda context, builder, _, args: _call(builder, name, _VECTOR, args)

    return cast(Callable[[Lanes, Lanes | int], Lanes], intrinsic(instruction))


@intrinsic
def _lane_counts(typing: Any, lanes: Any) -> Any:
    return _LANES(_LANES), lambda context, builder, _, args: _call(builder, "ctpop", _VECTOR, args)


@intrinsic
def _load_lanes(typing: Any, pointer: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), _VECTOR.as_pointer())
        return builder.load(address, align=8)

    return _LANES(pointer, types.int64), emit


@intrinsic
def _store_lanes(typing: Any, pointer: Any, offset: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.bitcast(builder.gep(args[0], [args[1]]), _VECTOR.as_pointer())
        builder.store(args[2], address, align=8)
        return context.get_dummy_value()

    return types.none(pointer, types.int64, _LANES), emit


@intrinsic
def _count_each(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        counts = _call(builder, "ctpop", _VECTOR, args)
        return builder.bitcast(builder.trunc(counts, _BYTES), _WORD)

    return types.int64(_LANES), emit


# Each byte of a word in a lane of its own, the lowest byte first.
spread_bytes = cast(Callable[[int], Lanes], _spread_bytes)
lanes_of = cast(Callable[[tuple[int, ...]], Lanes], _lanes_of)
# In each lane: the second argument where the first is zero, else the third.
where_zero = cast(Callable[[Lanes, Lanes | int, Lanes | int], Lanes], _where_zero)
# A byte with one bit set for each lane that is zero.
zero_lanes = cast(Callable[[Lanes], int], _zero_lanes)
# All the lanes ORed together.
union = _of_all("or")
# The greatest lane. Here and in the next two, lanes have signs.
greatest = _of_all("smax")
lane_max = _of_pairs("smax")
lane_min = _of_pairs("smin")
# The number of bits set in each lane.
lane_counts = cast(Callable[[Lanes], Lanes], _lane_counts)
# The eight words from an offset on.
load_lanes = cast(Callable[[Pointer, int], Lanes], _load_lanes)
store_lanes = cast(Callable[[Pointer, int, Lanes], None], _store_lanes)
# The number of bits set in each lane, as the bytes of a word.
count_each = cast(Callable[[Lanes], int], _count_each)
