"""Membership inference audits. The names in ``__all__`` are public; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mia_core.base.errors import InputError

if TYPE_CHECKING:
    from mia_core.api import (
        audit,
        audit_classifier,
        audit_generator,
        audit_language_model,
        audit_scores,
        make_avatars,
        repair,
    )
    from mia_core.defences.guard.filter import Guard
    from mia_core.defences.monitor.rules import Monitor
    from mia_core.defences.randomisation import Randomiser

__all__ = [
    "Guard",
    "InputError",
    "Monitor",
    "Randomiser",
    "audit",
    "audit_classifier",
    "audit_generator",
    "audit_language_model",
    "audit_scores",
    "make_avatars",
    "repair",
]

_DEFENCES = {"Guard": "guard.filter", "Monitor": "monitor.rules", "Randomiser": "randomisation"}


def __getattr__(name: str) -> Any:
    # NumPy and pandas load on first use, so that `mia --help` is instant.
    if name in __all__:
        module = f"defences.{_DEFENCES[name]}" if name in _DEFENCES else "api"
        return getattr(import_module(f"mia_core.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
