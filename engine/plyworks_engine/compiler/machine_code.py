"""Turning a function into machine code that another process can load.

This uses the two private calls behind Numba's own disk cache, without that cache's index. The
index is shared by all of a function's signatures, is tied to the source's path, and does not notice
a change to a callee in another file.
"""

import pickle
from collections.abc import Callable, Sequence
from typing import Any

from numba import njit, typeof
from numba.core import serialize
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target

from plyworks_engine.native.jit import OPTIONS


def compile_to_bytes(function: Callable[..., int], example_arguments: Sequence[Any]) -> bytes:
    """The function and all that it calls. It releases the GIL while it runs."""
    signature = tuple(typeof(argument) for argument in example_arguments)
    dispatcher = njit(nogil=True, **OPTIONS)(function)
    dispatcher.compile(signature)
    result = dispatcher.overloads[signature]
    if result.library.has_dynamic_globals:
        raise TypeError(f"{function.__name__} uses an address that holds only in this process")
    return bytes(serialize.dumps(result._reduce()))


def load_from_bytes(code: bytes) -> Callable[..., int]:
    """The function again. It trusts its caller to pass arguments like the examples."""
    result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(code))
    entry_point: Callable[..., int] = result.entry_point
    return entry_point
