"""Work that is too slow to run again unasked, and so can go out of date."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, Self, TypeAlias, TypeVar

from mia_core.base.options import Ncp
from mia_core.synthetic.question import Question
from mia_core.tables.table import Part, Reading
from mia_core.work.release import Tables
from mia_core.work.request import Request, Result
from mia_core.work.store import Store

Change: TypeAlias = Literal[
    "tables", "release", "reading", "ncp", "known", "aims", "policy", "returned", "claim"
]
Kind = TypeVar("Kind", bound="Experiment[Any]")


@dataclass(frozen=True)
class Experiment(Request[Result]):
    """These fields follow the user's inputs. Those of a subclass are the settings of its form."""

    tables: Tables
    question: Question
    # None if the result does not depend on it.
    ncp: Ncp | None

    is_explicit = True
    most_kept = 3

    @property
    def files(self) -> frozenset[str]:
        return self.tables.real_files

    def changes(self, now: Self) -> tuple[Change, ...]:
        """Return what makes ``now`` another request. A file's name does not."""
        before = self._premises()
        return tuple(change for change, value in now._premises().items() if value != before[change])

    def _premises(self) -> dict[Change, object]:
        reading, question = self.tables.reading, self.question
        of_release = reading.link, reading.match, reading.made_up, reading.public_values
        return {
            "tables": (self._content("members"), self._content("holdout")),
            "release": (self._content("synthetic"), of_release, reading.holdout_unseen),
            "reading": _of_real_tables(reading),
            "ncp": self.ncp,
            "known": set(question.known),
            "aims": (question.sensitive, question.party),
            "policy": question.policy,
            "claim": (question.epsilon, question.delta),
        }

    def _content(self, part: Part) -> object:
        file = self.tables.inputs.get(part)
        return file and (file.sha256, file.sheet)


@dataclass(frozen=True)
class Last(Generic[Kind, Result]):
    """A result, the request that gave it, and what has changed since."""

    request: Kind
    result: Result
    changes: tuple[Change, ...]


def last_result(
    store: Store, kind: type[Kind], members: str, restate: Callable[[Kind], Kind]
) -> Last[Kind, Any] | None:
    """Return the newest result on these members or, if it is current, one with the same settings.

    ``restate`` gives the request that the same settings would make now.
    """
    made = [
        each for each in store.finished(kind) if each.tables.inputs["members"].sha256 == members
    ]
    found = [
        Last(request, result, request.changes(restate(request)))
        for request in made
        if restate(request) == restate(made[0]) and (result := store.result(request)) is not None
    ]
    return min(found, key=lambda last: bool(last.changes), default=None)


def _of_real_tables(reading: Reading) -> Reading:
    return replace(
        reading.without_release(), sheets={}, holdout_unseen=False, predates_holdout=False
    )
