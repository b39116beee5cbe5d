"""A real and a released column, brought to one form."""

from dataclasses import dataclass

from mia_core.base.arrays import Array


@dataclass(frozen=True)
class Form:
    """``real`` is members and holdout pooled. ``changes`` are codes for what was done."""

    real: Array
    released: Array
    changes: tuple[str, ...] = ()

    def after(
        self, change: str, *, real: Array | None = None, released: Array | None = None
    ) -> "Form":
        return Form(
            self.real if real is None else real,
            self.released if released is None else released,
            tuple(dict.fromkeys((*self.changes, change))),
        )
