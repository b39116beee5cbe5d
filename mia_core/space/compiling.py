"""Loops that Numba compiles. They leave Python's lock free, and check no index."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from threading import Lock
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile it when it is first called, and keep the code on disk.

    Numba watches one file for changes, so all that a loop calls must stand in the loop's file.
    """
    return cast(Function, _Loop(function))


def inlined(function: Function) -> Function:
    return cast(Function, _jit(function, forceinline=True, no_cpython_wrapper=True))


def _jit(function: Callable[..., Any], **options: bool) -> Any:
    import numba

    return numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)


class _Loop:
    """A cache that is damaged or cannot be written costs only a compilation."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._jit, self._lock = partial(_jit, function, nogil=True), Lock()
        self._current: Any = None

    def __call__(self, *arguments: Any) -> Any:
        # A fault of the cache is raised before the loop starts; any other is raised again below.
        try:
            self._current = self._current or self._jit(cache=True)
            return self._current(*arguments)
        except Exception:
            self._compile_again(arguments)
        return self._current(*arguments)

    def _compile_again(self, arguments: tuple[Any, ...]) -> None:
        with self._lock:
            # This empties the cache's index, so that the next run fills it again.
            with suppress(Exception):
                self._jit(cache=True).recompile()
            kinds = self._current and tuple(map(self._current.typeof_pyval, arguments))
            if not kinds or kinds not in self._current.signatures:
                self._current = self._jit()
