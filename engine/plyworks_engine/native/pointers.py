"""Raw memory and the clock, for compiled code only. Nothing here checks a bound."""

import time
from collections.abc import Callable
from typing import Any, Protocol, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils

from plyworks_engine.native.jit import intrinsic

_WORD = ir.IntType(64)
_INT = ir.IntType(32)


class Pointer(Protocol):
    """Integers in memory that someone else keeps alive."""

    def __getitem__(self, offset: int, /) -> int: ...
    def __setitem__(self, offset: int, value: int, /) -> None: ...


def _pointer_maker(item: Any) -> Callable[[int], Pointer]:
    def pointer_at(typing: Any, address: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return builder.inttoptr(args[0], context.get_value_type(signature.return_type))

        return types.CPointer(item)(types.int64), emit

    return cast(Callable[[int], Pointer], intrinsic(pointer_at))


@intrinsic
def _advance(typing: Any, pointer: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.gep(args[0], [args[1]])

    return pointer(pointer, types.int64), emit


@intrinsic
def _as_shorts(typing: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], context.get_value_type(signature.return_type))

    return types.CPointer(types.int16)(pointer), emit


@intrinsic
def _load_shared(typing: Any, pointer: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load_atomic(builder.gep(args[0], [args[1]]), "monotonic", 8)

    return types.int64(pointer, types.int64), emit


@intrinsic
def _add_shared(typing: Any, pointer: Any, offset: Any, amount: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", builder.gep(args[0], [args[1]]), args[2], "monotonic")

    return types.int64(pointer, types.int64, types.int64), emit


@intrinsic
def _call(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.call(builder.inttoptr(args[0], ir.FunctionType(ir.VoidType(), []).as_pointer()), [])
        return context.get_dummy_value()

    return types.none(types.int64), emit


@intrinsic
def _prefetch(typing: Any, pointer: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for_reading, keep_close, data = _INT(0), _INT(3), _INT(1)
        address = builder.bitcast(args[0], cgutils.voidptr_t)
        builder.call(function, [address, for_reading, keep_close, data])
        return context.get_dummy_value()

    return types.none(pointer), emit


@intrinsic
def _monotonic_ns(typing: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        timespec = cgutils.alloca_once(builder, _WORD, size=2)
        shape = ir.FunctionType(_INT, [_INT, timespec.type])
        function = cgutils.get_or_insert_function(builder.module, shape, "clock_gettime")
        builder.call(function, [_INT(time.CLOCK_MONOTONIC), timespec])
        seconds, rest = (builder.load(builder.gep(timespec, [_WORD(i)])) for i in range(2))
        return builder.add(builder.mul(seconds, _WORD(10**9)), rest)

    return types.int64(), emit


# The int64 values at an address, such as a NumPy array's `ctypes.data`.
words_at = _pointer_maker(types.int64)
# The pointer that many items further on.
advance = cast(Callable[[Pointer, int], Pointer], _advance)
# The same memory as int16 values.
as_shorts = cast(Callable[[Pointer], Pointer], _as_shorts)
# Reads a word that another thread writes. A plain read would be optimised away.
load_shared = cast(Callable[[Pointer, int], int], _load_shared)
# Adds to a word that other threads add to, and returns what it held before.
add_shared = cast(Callable[[Pointer, int, int], int], _add_shared)
# Calls the C function at an address, which takes and returns nothing.
call = cast(Callable[[int], None], _call)
prefetch = cast(Callable[[Pointer], None], _prefetch)
# The same clock as `time.clock_gettime_ns(time.CLOCK_MONOTONIC)`.
monotonic_ns = cast(Callable[[], int], _monotonic_ns)
