"""Loops that Numba compiles. They leave Python's lock free."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Keep the code on disk, where a damaged or unwritable cache costs only a compilation.

    Numba watches one file for changes, so all that a loop calls must stand in the loop's file.
    """
    jit = partial(numba.njit, function, nogil=True, error_model="numpy")
    try:
        current = jit(cache=True)
    except RuntimeError:
        # There is no folder to keep the compiled code in.
        return cast(Function, jit())
    lock = Lock()

    def run(*arguments: Any) -> Any:
        nonlocal current
        # A fault of the cache is raised before the loop starts; any other is raised again below.
        with suppress(Exception):
            return current(*arguments)
        with lock:
            # This empties the cache's index, so that the next run fills it again.
            with suppress(Exception):
                jit(cache=True).recompile()
            if tuple(map(numba.typeof, arguments)) not in current.signatures:
                current = jit()
        return current(*arguments)

    return cast(Function, run)


def inlined(function: Function) -> Function:
    return cast(Function, numba.njit(forceinline=True, error_model="numpy")(function))
