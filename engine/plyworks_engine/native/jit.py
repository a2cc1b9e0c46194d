"""The decorators for compiled code.

Compiled code allocates nothing, raises nothing and checks no bounds. Its integers are all int64:
`>>` keeps the sign, and a constant of 2**63 or more must go through `signed`.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from numba import extending, njit
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INNER = {**OPTIONS, "no_cpython_wrapper": True}

_implementations: dict[Callable[..., Any], dict[type, Callable[..., Any]]] = {}


def intrinsic(definition: Callable[..., Any]) -> Any:
    """A function written in LLVM: `definition` returns its signature and its code generator."""
    return extending.intrinsic(definition)


def inline(function: Function) -> Function:
    """Compiled into each compiled caller. Python callers get the plain function."""
    return cast(Function, register_jitable(forceinline=True, **_INNER)(function))


def compiled(function: Function) -> Function:
    """Compiled as a function of its own, for what is large or seldom called."""
    return cast(Function, register_jitable(**_INNER)(function))


def recursive(function: Function) -> Function:
    """Compiled as a function that may call itself, after a `return` that does not.

    Pass it `int64(0)`, never a bare `0`: a literal compiles a second copy, and the link between
    two copies does not survive in stored code.
    """
    return cast(Function, njit(**_INNER)(function))


def hook(default: Function) -> Function:
    """A function that is chosen at compile time by the class of its first argument.

    The decorated body serves every class that has no implementation of its own.
    """
    by_class = _implementations[default] = {}

    @wraps(default)
    def choose(state: Any, *_: Any) -> Callable[..., Any]:
        return by_class.get(state.instance_class, default)

    overload(default, strict=False, jit_options={"forceinline": True, **_INNER})(choose)
    return default


def implements(stub: Callable[..., Any], *classes: type) -> Callable[[Function], Function]:
    """Makes a function the hook's implementation for these NamedTuple classes.

    Its parameters must have the hook's names. Compiled code may also call it directly.
    """

    def register(function: Function) -> Function:
        _implementations[stub].update(dict.fromkeys(classes, function))
        return inline(function)

    return register
