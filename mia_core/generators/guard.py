"""Stands between a built-in generator or recipe and its file, and keeps out what few people hold.

It counts people, not rows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.generators.precision import rounded, unit_of
from mia_core.tables import spelling
from mia_core.tables.checks.repeats import first_row_of_person
from mia_core.tables.checks.rules import Rules
from mia_core.tables.table import Study, Table

# A value is rare if fewer people hold it. At least one more reach each cap.
FEWEST_HOLDERS = 5
_FEWEST_FOR_CAPS = 2 * (FEWEST_HOLDERS + 1)
_CATCH_ALL = ("other", "others", "autre", "autres")
# Where real values lie so many units apart, a released one does not meet them by chance.
_SPARSE = 50
# In distances from the median: the ratio between two people that sets the higher one apart.
_VOID = 1.5
_REDRAWS = 8


@dataclass(frozen=True)
class Guarded:
    """``study`` is the members', with a level in each category for the grouped ones."""

    study: Study
    release: Table
    findings: tuple[Finding, ...]


def guard(release: Table, members: Study, seed: int, people: Ints | None = None) -> Guarded:
    """Return the release, row for row, without rare values. ``people`` gives each member's row its
    person; by default a row is one, unless it repeats another too closely for chance."""
    real = members.tables["members"]
    people = first_row_of_person(real) if people is None else people
    return _Guard(release, members, people, np.random.default_rng([seed, 17])).run()


@dataclass(frozen=True)
class _Held:
    """A column's distinct values in order, and whether one person has any in several rows."""

    values: Array
    is_rare: Mask
    is_repeated: Mask


class _Guard:
    def __init__(
        self, release: Table, study: Study, people: Ints, rng: np.random.Generator
    ) -> None:
        self._release, self._study, self._people, self._rng = release, study, people, rng
        self._real = study.tables["members"]
        self._columns, self._levels = dict(release.columns), dict(study.levels)
        self._caps: dict[str, tuple[float, float]] = {}

    def run(self) -> Guarded:
        changed: dict[str, list[str]] = {}
        for name, cells in self._release.columns.items():
            steps = self._of_category(name) if cells.dtype.kind == "i" else self._of_quantity(name)
            for action in steps:
                changed.setdefault(action, []).append(name)
        if changed.keys() & {"moved", "capped"}:
            self._restore_orders()
        findings = (
            Finding("values_guarded", {"action": action, "columns": columns})
            for action, columns in changed.items()
        )
        study = replace(self._study, levels=self._levels)
        return Guarded(study, Table(self._columns), tuple(findings))

    def _of_category(self, name: str) -> Iterator[str]:
        real, cells = self._real.columns[name], self._columns[name].copy()
        labels = self._levels[name]
        held, is_rare = self._held(real), np.arange(len(labels)) > 0
        is_rare[held.values[~held.is_rare]] = False
        # A level of the release's own, which many rows have, comes from no member.
        is_own = np.bincount(cells, minlength=len(labels)) >= FEWEST_HOLDERS
        is_own[held.values] = False
        is_rare &= ~is_own
        if not len(rows := np.flatnonzero(is_rare[cells])):
            return
        self._columns[name] = cells
        is_other = spelling.is_among(spelling.fold(labels.fill_null("")), _CATCH_ALL)
        is_scale = any(c.name == name and c.reason == "few_values" for c in self._study.columns)
        # A group of too few would itself point to them.
        if len(np.unique(self._people[(is_rare | is_other)[real]])) < FEWEST_HOLDERS or is_scale:
            self._redraw(name, rows, real[~is_rare[real]])
            yield "replaced"
            return
        if not is_other.any():
            self._levels[name] = pa.concat_arrays([labels, pa.array([_("Other")], labels.type)])
        cells[rows] = is_other.argmax() if is_other.any() else len(labels)
        yield "grouped"

    def _redraw(self, name: str, rows: Ints, common: Ints) -> None:
        """Give the rows common levels, which break none of the members' rules if any will do."""
        for _attempt in range(_REDRAWS):
            self._columns[name][rows] = self._rng.choice(common, len(rows)) if len(common) else 0
            rows = rows[self._rules.any_broken(Table(self._columns).take(rows))]

    def _of_quantity(self, name: str) -> Iterator[str]:
        real = self._real.columns[name]
        unit, held = unit_of(real, is_date=self._study.is_date(name)), self._held(real)
        cells, common = rounded(self._columns[name], unit), held.values[~held.is_rare]
        is_free = ~np.isin(cells, common) & ~np.isnan(cells)
        if len(np.unique(self._people[~np.isnan(real)])) < _FEWEST_FOR_CAPS:
            self._columns[name] = np.where(is_free, np.nan, cells)
            yield from ["emptied"] if is_free.any() else []
            return
        caps = np.array([-self._cap(-real, -common), self._cap(real, common)])
        low, high = self._caps[name] = tuple(rounded(caps, unit))
        moved = self._without_own_values(cells, held, unit)
        self._columns[name] = np.where(is_free, moved.clip(low, high), cells)
        if (is_free & (self._columns[name] != cells.clip(low, high))).any():
            yield "moved"
        if (is_free & ((cells < low) | (cells > high))).any():
            yield "capped"

    def _cap(self, real: Floats, common: Floats) -> float:
        """Return a round value that several people reach, if a few stand far beyond the rest."""
        highest = np.full(self._people.max() + 1, np.nan)
        np.fmax.at(highest, self._people, real)
        highest = np.sort(highest[~np.isnan(highest)])
        if len(highest) < _FEWEST_FOR_CAPS:
            return np.inf
        centre = np.median(highest)
        top = highest[-FEWEST_HOLDERS - 1 :] - centre
        if highest[-1] in common:
            # A code such as 999 may stand above them.
            below = np.where(real < highest[-1], real, np.nan)
            is_code = top[-1] > _VOID * (np.nanmax(below, initial=centre) - centre)
            return self._cap(below, common) if is_code else np.inf
        if not (top[1:] > _VOID * top[:-1]).any():
            return np.inf
        step = 10 ** np.floor(np.log10(top[0]) - 1) if top[0] > 0 else 0
        return float(np.floor((centre + top[0]) / step) * step if step else centre)

    def _without_own_values(self, cells: Floats, held: _Held, unit: float) -> Floats:
        """Return the cells with each rare value that can only be someone's drawn anew nearby.

        A value that chance could give stays: a hole in its place would point to its holder too.
        """
        values, places = held.values, np.arange(len(held.values))
        first, last = ((places + s * FEWEST_HOLDERS).clip(0, places[-1]) for s in (-1, 1))
        is_sparse = values[last] - values[first] > _SPARSE * unit * (last - first)
        own = np.flatnonzero(held.is_rare & (is_sparse | held.is_repeated))
        moved, index = cells.copy(), pd.Index(values[own])
        rows = np.arange(len(cells))
        for _attempt in range(_REDRAWS):
            hits = index.get_indexer(pd.Index(moved[rows]))
            rows, met = rows[hits >= 0], own[hits[hits >= 0]]
            if not len(rows):
                break
            drawn = np.interp(self._rng.uniform(first[met], last[met]), places, values)
            moved[rows] = rounded(drawn, unit)
        return moved

    def _restore_orders(self) -> None:
        """Put back the ties and the order between two quantities that the release had."""
        before, after = self._release.columns, self._columns
        for lower, higher in (rule.columns for rule in self._rules.orders):
            if lower in self._caps and higher in self._caps:
                is_kept = before[lower] <= before[higher]
                is_undone = (before[lower] == before[higher]) | (after[lower] > after[higher])
                tied = np.minimum(after[higher], self._caps[lower][1])
                after[lower] = np.where(is_kept & is_undone, tied, after[lower])

    def _held(self, real: Array) -> _Held:
        is_known = real == real
        values, cells, rows = np.unique(real[is_known], return_inverse=True, return_counts=True)
        pairs = pd.unique(self._people[is_known] * len(values) + cells)
        people = np.bincount(pairs % max(len(values), 1), minlength=len(values))
        return _Held(values, people < FEWEST_HOLDERS, rows > people)

    @cached_property
    def _rules(self) -> Rules:
        return Rules(self._real)
