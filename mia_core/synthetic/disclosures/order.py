"""Columns that follow the members row for row: by position, or by a row number or key."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mia_core.base import significance
from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.cores.threads import in_threads
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.synthetic.disclosures.result import Disclosed
from mia_core.synthetic.disclosures.stretches import repeated_stretches
from mia_core.tables import spelling
from mia_core.tables.table import Study, Table, Written, comparable

# Shifts of the release that show what chance gives, and those that would show a repeating layout.
_SHIFTS, _PERIODS = (-4, -3, 3, 4), range(1, 61)
# A column is sorted if it changes from row to row this much less often than it would at random.
_SORTED = 0.2
_UNCHANGED = 0.9
_WHOLE_Z = 3.5
# In a longer file, the first and last rows and evenly spaced runs between them are compared.
_RUNS, _RUN = 20, 1_000


@dataclass(frozen=True)
class _Agreement:
    z: float
    p_value: float
    is_unchanged: bool
    # The leads of rows that are not paired, which show how columns agree together by chance.
    by_chance: Floats


@dataclass(frozen=True)
class Order:
    """``is_paired`` means that the file follows the members' order as a whole."""

    is_paired: bool
    disclosed: tuple[Disclosed, ...]


def check_order(study: Study) -> Order:
    """Return what the file's order, and any row number or key in it, says of the members."""
    members, release = study.member_rows, study.tables["synthetic"]
    if study.file_rows is not None:
        release = release.take(np.argsort(study.file_rows))
    positions = np.arange(min(len(members), len(release)))
    pairings = [("", positions, positions)]
    for key, ours, theirs in () if study.people else _by_keys(study, len(members)):
        if len(ours) >= SMALLEST_GROUP and not np.array_equal(ours, theirs):
            pairings.append((key, ours, theirs))
    is_paired, found = False, []
    for key, ours, theirs in pairings:
        tested = _agreements(members, release, ours, theirs)
        tests = len(tested) * len(pairings)
        agreeing = [
            name for name, each in tested.items() if each.p_value * tests < significance.DISCLOSURE
        ]
        people = np.unique(_people(study, ours))
        if not key and _is_whole(list(tested.values())):
            is_paired = True
        elif key and agreeing:
            found.append(Disclosed("order", key, people, True))
        elif agreeing:
            columns = dict.fromkeys(study.released_as(study.source(name)) for name in agreeing)
            found += [Disclosed("order", column, people, True) for column in columns]
    return Order(
        is_paired, tuple(found or (() if is_paired else _shifted(study, members, release)))
    )


def _shifted(study: Study, members: Table, release: Table) -> Iterator[Disclosed]:
    """Yield the columns that follow the members in stretches, off their own positions."""
    for name, cells in members.columns.items():
        rows = repeated_stretches(
            cells, release.columns[name], significance.DISCLOSURE / len(members.columns)
        )
        if len(rows):
            column = study.released_as(study.source(name))
            yield Disclosed("order", column, np.unique(_people(study, rows)), True)


def _people(study: Study, rows: Ints) -> Ints:
    if study.people and len(study.member_rows) != len(study.tables["members"]):
        return study.people.tables[0].owners["members"][rows]
    return rows


def _is_whole(columns: list[_Agreement]) -> bool:
    """Return whether the generated columns follow the members too, and not only a few real ones."""
    changed = sorted((each for each in columns if not each.is_unchanged), key=lambda each: each.z)
    if not changed:
        return bool(columns)
    # Correlated columns, such as the summaries of one table, count for fewer.
    together = sum(each.by_chance / (each.by_chance.std() or 1) for each in changed)
    independent = len(changed) ** 2 / max(float(np.var(together)), len(changed))
    return bool(changed[(len(changed) - 1) // 2].z * np.sqrt(independent) > _WHOLE_Z)


def _by_keys(study: Study, members: int) -> Iterator[tuple[str, Ints, Ints]]:
    """Yield each released key, with the members' rows and the released ones that it pairs."""
    keys = [each for each in study.written if each.nature in ("counter", "identifier")]
    real = [(each, _labels(each)) for each in keys if each.part == "members"]
    for released in (each for each in keys if each.part == "synthetic"):
        labels = _labels(released)
        is_first = ~labels.duplicated()
        labels, rows = labels[is_first], released.owners[is_first]
        pairs = [(each.owners, labels.get_indexer(ours)) for each, ours in real]
        if released.nature == "counter":
            # Row numbers start at 0 or at 1, and a sample may have lost the first.
            numbers = pd.Index(pd.to_numeric(labels.to_series(), errors="coerce")).fillna(-2)
            starts = {0, 1, int(numbers.min())} if numbers.is_unique else set()
            everyone = np.arange(members)
            pairs += [
                (everyone, numbers.get_indexer(pd.Index(everyone + s))) for s in sorted(starts)
            ]
        for ours, places in pairs:
            # Of the members who share a key, one stands for all.
            is_paired = (places >= 0) & ~pd.Index(places).duplicated()
            yield released.column, ours[is_paired], rows[places[is_paired]]


def _labels(key: Written) -> "pd.Index[str]":
    """Return each cell's key. A fixed label before a number is left out."""
    bare = spelling.letters_and_digits(spelling.fold(key.texts))
    labels = pc.replace_substring_regex(bare, r"^\D*0*(\d+)$", r"\1")
    found: pd.Index[str] = pd.Index(labels.take(key.codes).to_pandas())
    return found


def _agreements(members: Table, release: Table, ours: Ints, theirs: Ints) -> dict[str, _Agreement]:
    if len(ours) > _RUNS * _RUN:
        starts = np.linspace(0, len(ours) - _RUN, _RUNS).astype(int)
        picked = (starts[:, None] + np.arange(_RUN)).ravel()
        ours, theirs = ours[picked], theirs[picked]
    names = list(members.columns)
    found = in_threads(
        lambda n: _agreement(members.columns[n][ours], release.columns[n][theirs]), names
    )
    return {name: each for name, each in zip(names, found, strict=True) if each}


def _agreement(ours: Array, theirs: Array) -> _Agreement | None:
    """Return whether each row agrees with its own member more than with the next one.

    Neighbours are alike in two files that are sorted alike, so that cancels out. None means that
    the column's order follows from its values, and so says nothing.
    """
    codes = pd.factorize(comparable(np.append(ours, theirs)), use_na_sentinel=False)[0]
    real, released = np.split(codes, 2)
    at_random = 1 - ((np.bincount(real) / len(real)) ** 2).sum()
    if (real[1:] != real[:-1]).mean() <= _SORTED * at_random:
        return None
    places: list[Array] = [real, released]
    if ours.dtype.kind == "f":
        # A gap is as far from any value as two ranks can be.
        places = [pd.Series(c).rank(pct=True).fillna(-1).to_numpy() for c in (ours, theirs)]

    def leads(shift: int) -> Floats:
        return _leads(places[0], np.roll(places[1], shift))

    total = leads(0).sum()
    shifted = np.mean([(leads(shift) ** 2).sum() for shift in _SHIFTS])
    variance = max(shifted, _variance_of_ties(real, released), 1e-9)
    repeats = (2 * leads(shift).sum() > total for shift in _PERIODS if shift < len(ours) / 2)
    if total > _WHOLE_Z * np.sqrt(variance) and any(repeats):
        return None
    # Bennett's inequality, as a rare level makes the sum far from normal. No lead is over 2.
    ratio = 2 * max(total, 0) / variance
    p_value = np.exp(-variance / 4 * ((1 + ratio) * np.log1p(ratio) - ratio))
    is_unchanged = (real != released).mean() <= (1 - _UNCHANGED) * at_random
    return _Agreement(
        float(total / np.sqrt(variance)), float(p_value), bool(is_unchanged), leads(_SHIFTS[0])
    )


def _variance_of_ties(real: Ints, released: Ints) -> float:
    """Return the variance of the leads' sum that equal cells give in a random order. A few shifts
    may never bring two cells of a rare level together."""
    size = 1 + max(real.max(), released.max())
    ours, theirs = (np.bincount(codes, minlength=size) / len(real) for codes in (real, released))
    both = ours * theirs
    return float(2 * len(real) * (both @ (1 - ours - theirs) + both.sum() ** 2))


def _leads(ours: Array, theirs: Array) -> Floats:
    """Return, for each two rows in turn, how much better they fit as they are than swapped."""
    size = len(ours) // 2 * 2
    first, second = ours[:size:2], ours[1:size:2]

    def distance(left: Array, right: Array) -> Floats:
        return np.asarray(np.minimum(abs(left - right), 1), dtype=float)

    swapped = distance(first, theirs[1:size:2]) + distance(second, theirs[:size:2])
    return swapped - distance(first, theirs[:size:2]) - distance(second, theirs[1:size:2])
