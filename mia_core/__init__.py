"""Membership inference audits. The names in ``__all__`` are public; all else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mia_core.errors import InputError

if TYPE_CHECKING:
    from mia_core.api import (
        audit,
        audit_classifier,
        audit_language_model,
        audit_scores,
        make_avatars,
    )

__all__ = [
    "InputError",
    "audit",
    "audit_classifier",
    "audit_language_model",
    "audit_scores",
    "make_avatars",
]


def __getattr__(name: str) -> Any:
    # NumPy and pandas load on first use, so that `mia --help` is instant.
    if name in __all__:
        return getattr(import_module("mia_core.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
