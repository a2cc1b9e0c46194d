"""A state as plain words, for compiled code that is given many states or must change one."""

from collections.abc import Callable
from typing import Any, cast

from numba import types

from plyworks_engine.native.jit import intrinsic
from plyworks_engine.native.pointers import Pointer
from plyworks_engine.search.hooks import State


@intrinsic
def _state_at(typing: Any, like: Any, words: Any, number: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        states = builder.bitcast(args[1], args[0].type.as_pointer())
        return builder.load(builder.gep(states, [args[2]]), align=8)

    return like(like, words, types.int64), emit


@intrinsic
def _with_word(typing: Any, state: Any, place: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        changed, wanted, new = args
        for field in range(len(state)):
            is_it = builder.icmp_signed("==", wanted, wanted.type(field))
            kept = builder.extract_value(changed, field)
            changed = builder.insert_value(changed, builder.select(is_it, new, kept), field)
        return changed

    return state(state, types.int64, types.int64), emit


# The state with this number, among states of the first argument's class that lie side by side.
state_at = cast(Callable[[State, Pointer, int], State], _state_at)
# The state with another word at this place. It is unchanged if it has no such place.
with_word = cast(Callable[[State, int, int], State], _with_word)
