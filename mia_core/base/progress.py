"""How long work reports where it stands."""

from collections.abc import Callable
from typing import TypeAlias

# Called with the share of the work done and a description of the step that starts.
Progress: TypeAlias = Callable[[float, str], None]


def silent(done: float, step: str) -> None:
    """Report to nobody."""


def stage(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one part of a longer work."""
    return lambda done, step: progress(start + done * (end - start), step)
