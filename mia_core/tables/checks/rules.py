"""Simple rules that every real row obeys, and that chance would have broken many times."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Literal

import numpy as np

from mia_core.base.arrays import Array, Ints, Mask
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.tables.table import Table

# A rule counts if so many rows would break it, were its two columns independent.
_FEWEST_EXPECTED = 12
_MOST_STATES, _MOST_COLUMNS = 40, 60


@dataclass(frozen=True)
class Rule:
    """``never``: no row has a pair of ``forbidden`` states. ``order``: the first column never
    exceeds the second. ``sign``: the column is never negative."""

    kind: Literal["never", "order", "sign"]
    columns: tuple[str, ...]
    forbidden: Mask | None = None


class Rules:
    """On a wide table, those among its first 60 columns."""

    def __init__(self, real: Table) -> None:
        self._real = real = real.select(list(real.columns)[:_MOST_COLUMNS])
        self._usual = {name: _usual(cells) for name, cells in real.columns.items()}

    @cached_property
    def exclusions(self) -> list[Rule]:
        return list(self._never())

    @cached_property
    def orders(self) -> list[Rule]:
        return list(self._order())

    @cached_property
    def rules(self) -> list[Rule]:
        signs = [
            Rule("sign", (name,))
            for name, cells in self._real.quantities.items()
            if not (cells < 0).any() and 0 <= np.nanmin(cells, initial=np.inf) < _spread(cells)
        ]
        return [*self.exclusions, *self.orders, *signs]

    def broken(self, table: Table) -> Iterator[tuple[Rule, Mask]]:
        """Each rule that the table's columns allow to be checked, and the rows that break it."""
        states = {n: self.states(n, c) for n, c in table.select(self._usual).columns.items()}
        for rule in self.rules:
            if all(name in states for name in rule.columns):
                first, last = rule.columns[0], rule.columns[-1]
                if rule.forbidden is not None:
                    yield rule, rule.forbidden[states[first], states[last]]
                elif rule.kind == "order":
                    yield rule, table.columns[first] > table.columns[last]
                else:
                    yield rule, table.columns[first] < 0

    def any_broken(self, table: Table) -> Mask:
        found = np.zeros(len(table), dtype=bool)
        for _rule, rows in self.broken(table):
            found |= rows
        return found

    def states(self, name: str, cells: Array) -> Ints:
        """0 for a gap, 1 for any other value, and then the usual values."""
        usual = self._usual[name]
        states = np.where(np.isnan(cells) if cells.dtype.kind == "f" else cells == 0, 0, 1)
        for place, value in enumerate(usual):
            states[cells == value] = 2 + place
        return states

    def _never(self) -> Iterator[Rule]:
        states = {name: self.states(name, cells) for name, cells in self._real.columns.items()}
        for first, second in combinations(
            (n for n, s in states.items() if len(s) and np.ptp(s)), 2
        ):
            shape = len(self._usual[first]) + 2, len(self._usual[second]) + 2
            cells = states[first] * shape[1] + states[second]
            counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
            # A state is weighed against all the states that it never meets, taken together.
            missing = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(cells) * (counts == 0)
            is_sure = np.maximum.outer(missing.sum(axis=1), missing.sum(axis=0)) >= _FEWEST_EXPECTED
            if (forbidden := is_sure & (missing > 0)).any():
                yield Rule("never", (first, second), forbidden)

    def _order(self) -> Iterator[Rule]:
        known = {name: np.sort(c[~np.isnan(c)]) for name, c in self._real.quantities.items()}
        for pair in combinations(known, 2):
            for first, second in (pair, pair[::-1]):
                ours, theirs = self._real.columns[first], self._real.columns[second]
                if (both := (ours <= theirs).sum()) and not (ours > theirs).any():
                    chance = known[second].searchsorted(known[first]).mean() / len(known[second])
                    if chance * both >= _FEWEST_EXPECTED:
                        yield Rule("order", (first, second))


def _usual(cells: Array) -> Array:
    """A category's common levels; for a quantity, the one value that a fifth of the rows have."""
    is_category = cells.dtype.kind == "i"
    values, counts = np.unique(
        cells[cells > 0 if is_category else cells == cells], return_counts=True
    )
    order = np.argsort(-counts, kind="stable")[: _MOST_STATES if is_category else 1]
    least = SMALLEST_GROUP if is_category else max(SMALLEST_GROUP, len(cells) / 5)
    return np.asarray(values[order[counts[order] >= least]])


def _spread(cells: Array) -> float:
    known = cells[~np.isnan(cells)]
    return float(np.ptp(known)) if len(known) else 0.0
