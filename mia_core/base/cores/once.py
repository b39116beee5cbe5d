"""Measures that are taken once, even if several threads ask for them together."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any, Generic, TypeVar

from mia_core.base.cores.threads import waiting

Kept = TypeVar("Kept")

# These stand apart from their owners, which must stay fit to be sent to another process.
_under_way: dict[tuple[int, object], threading.Event] = {}


def kept_in(store: dict[Any, Any], key: object, measure: Callable[[], Kept]) -> Kept:
    """Return what ``measure`` gives, calling it only if nobody has for this key, or is doing so."""
    while key not in store:
        own, place = threading.Event(), (id(store), key)
        if (ended := _under_way.setdefault(place, own)) is not own:
            with waiting():
                ended.wait()
            continue
        try:
            if key not in store:
                store[key] = measure()
        finally:
            _under_way.pop(place).set()
    found: Kept = store[key]
    return found


class once(Generic[Kept]):
    """A cached property. The standard one locks all instances in Python 3.11, and none later."""

    def __init__(self, measure: Callable[[Any], Kept]) -> None:
        self._measure, self.__doc__ = measure, measure.__doc__

    def __get__(self, instance: object, _owner: object = None) -> Kept:
        if instance is None:
            return self  # type: ignore[return-value]
        return kept_in(vars(instance), self._measure.__name__, partial(self._measure, instance))


class Keeper:
    def kept(self, key: object, measure: Callable[[], Kept]) -> Kept:
        return kept_in(vars(self).setdefault("_kept", {}), key, measure)
