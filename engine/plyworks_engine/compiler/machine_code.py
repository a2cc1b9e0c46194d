"""Turning a function into machine code that another process can load.

This uses the two private calls behind Numba's own disk cache, without that cache's index. The
index is shared by all of a function's signatures, is tied to the source's path, and does not notice
a change to a callee in another file.
"""

import pickle
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from numba import njit, typeof
from numba.core import codegen, serialize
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


def assemble_only(functions: Iterable[Callable[..., int]]) -> None:
    """From now on, this process makes machine code only of these, with all that they call.

    Numba makes it for each callee too, and again inside each of its callers, which takes a fifth
    of its time. No other function that is compiled here can be run. Leaving out the callees'
    optimisation as well would save as much again, and slow the searches by a tenth or more.
    """
    names = {function.__name__ for function in functions}
    assemble = codegen.JITCodeLibrary._finalize_final_module

    def assemble_if_wanted(library: Any) -> None:
        if library.name in names:
            assemble(library)
        library._finalized = True

    codegen.JITCodeLibrary._finalize_final_module = assemble_if_wanted
    codegen.JITCPUCodegen.set_env = lambda *_: None  # It writes into machine code, as loading does.


def load_from_bytes(code: bytes) -> Callable[..., int]:
    """The function again. It trusts its caller to pass arguments like the examples."""
    result = CompileResult._rebuild(cpu_target.target_context, *pickle.loads(code))
    entry_point: Callable[..., int] = result.entry_point
    return entry_point
