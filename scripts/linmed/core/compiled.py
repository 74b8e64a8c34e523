"""The decorator for loops that NumPy cannot express."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])
# No fast math: every machine gives the same bits.
OPTIONS: Any = {"nogil": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. A damaged or unwritable cache costs only time."""
    compiled = uncached = numba.njit(function, **OPTIONS)
    with suppress(RuntimeError):  # no folder can be written
        compiled = numba.njit(function, cache=True, **OPTIONS)

    @wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        nonlocal compiled
        try:
            return compiled(*args, **keywords)
        except Exception:  # a damaged pickle can raise anything; the loop's own error comes again
            if compiled is uncached:
                raise
            with suppress(OSError):
                compiled.recompile()  # empties the cache, for the next process to fill
            compiled = uncached
        return uncached(*args, **keywords)

    overload(call, jit_options=OPTIONS, strict=False)(lambda *args, **keywords: function)
    return cast(Function, call)
