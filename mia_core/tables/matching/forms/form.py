"""A real and a released column, brought to one form."""

from dataclasses import dataclass, field

from mia_core.base.arrays import Array
from mia_core.tables.matching.counts import Counts


@dataclass(frozen=True)
class Form:
    """``real`` is members and holdout pooled. ``changes`` are codes for what was done."""

    real: Array
    released: Array
    changes: tuple[str, ...] = ()
    _counts: list[Counts] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def counts(self) -> tuple[Counts, Counts]:
        """Made once. Python 3.11's `cached_property` would count one column at a time."""
        if not self._counts:
            self._counts[:] = Counts.of(self.real), Counts.of(self.released)
        return self._counts[0], self._counts[1]

    def after(
        self, change: str, *, real: Array | None = None, released: Array | None = None
    ) -> "Form":
        return Form(
            self.real if real is None else real,
            self.released if released is None else released,
            tuple(dict.fromkeys((*self.changes, change))),
        )
