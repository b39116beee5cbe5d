"""A computation as a frozen value. Two equal requests have the same answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Generic, Protocol, TypeVar

Result = TypeVar("Result")
Other = TypeVar("Other")
Value = TypeVar("Value")


class Worker(Protocol):
    """What a request can use while it runs."""

    def progress(self, done: float, step: str) -> None:
        """Report a step. It raises if the work must stop."""

    def get(self, request: "Request[Other]") -> Other:
        """Return the result of another request, computing it only if it is not kept."""


@dataclass(frozen=True)
class Request(ABC, Generic[Result]):
    """A field that is not compared is data: only running needs it, and the others determine it."""

    # A click starts these. The others start when a page needs them.
    is_explicit: ClassVar[bool] = False
    # How many results of one slot are kept.
    most_kept: ClassVar[int] = 8

    @property
    @abstractmethod
    def title(self) -> str:
        """What the user is told of it."""

    @property
    @abstractmethod
    def lane(self) -> str:
        """Requests that fill the same caches share a lane, where they run one after another."""

    @property
    @abstractmethod
    def files(self) -> frozenset[str]:
        """The hashes of the files that its result must not outlive."""

    @property
    def slot(self) -> object:
        """Equal for requests that take one another's place."""
        return type(self), self.files

    def outdates(self, other: "Request[Any]") -> bool:
        """Return whether a job of the other is to end when this one starts."""
        return not self.is_explicit and other.slot == self.slot

    @abstractmethod
    def run(self, worker: Worker) -> Result: ...


def without_data(value: Value) -> Value:
    """Return an equal request that keeps no table alive."""
    if isinstance(value, tuple):
        return tuple(map(without_data, value))  # type: ignore[return-value]
    if not isinstance(value, Request):
        return value
    kept = {
        each.name: without_data(getattr(value, each.name)) if each.compare else None
        for each in fields(value)
    }
    return replace(value, **kept)
