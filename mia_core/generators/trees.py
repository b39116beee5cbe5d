"""Smoothed trees: each column is drawn from a tree on the earlier ones, as in synthpop, but from
large leaves, and no rare value is handed out again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.generators.smoothing import QuantileCurve
from mia_core.tables.checks.rules import Rules
from mia_core.tables.table import Study, Table, row_identities, stack

_MOST_INDICATORS, _MOST_PREDICTORS = 30, 80
_MOST_ROWS_FITTED = 50_000
# Where more of the members than this equal another, most rows are copies of someone by nature.
_COARSE = 0.2
_MOST_SCORES, _REDRAWS = 4, 8
# Ranks nearer than this to an end are alike, so that no extreme weighs on the linear score.
_TAIL = 0.005


@dataclass(frozen=True)
class Trees:
    """A generator. A larger ``leaf``, the fewest members in one, protects more and keeps less."""

    leaf: int
    # By default, as many as there are members.
    rows: int | None = None

    def __call__(self, study: Study, seed: int) -> Table:
        members, rng = study.tables["members"], np.random.default_rng([seed, 12])
        names = list(members.columns)
        order = [column.name for column in study.columns if column.name in members.columns]
        models = [ColumnModel(study, n, order[:p], self.leaf, rng) for p, n in enumerate(order)]

        def draw(rows: int) -> Table:
            columns: dict[str, Array] = {}
            for model in models:
                columns[model.name] = model.draw(columns, rows, rng)
            return Table({name: columns[name] for name in names})

        rules = Rules(members)

        def is_refused(drawn: Table) -> Mask:
            return rules.any_broken(drawn) | _excess_copies(members, drawn, rng)

        return _accepted(draw, is_refused, self.rows or len(members))


def _excess_copies(members: Table, drawn: Table, rng: np.random.Generator) -> Mask:
    """Some copies stay where real rows meet by chance too: with none, a match would mark an
    outsider."""
    rows = row_identities({"members": members, "synthetic": drawn})
    is_copy = np.isin(rows["synthetic"], rows["members"])
    usual = (np.bincount(rows["members"])[rows["members"]] > 1).mean()
    if usual > _COARSE or not is_copy.any():
        return np.zeros(len(drawn), dtype=bool)
    return np.asarray(is_copy & (rng.random(len(drawn)) > usual / 2 / is_copy.mean()))


def _accepted(
    draw: Callable[[int], Table], is_refused: Callable[[Table], Mask], rows: int
) -> Table:
    """Rows that are refused are drawn again. Only if that keeps failing do some stay."""
    kept, missing = [], rows
    for attempt in range(_REDRAWS):
        drawn = draw(missing if attempt == 0 else min(rows, 2 * missing + 20))
        is_broken = is_refused(drawn)
        good = np.argsort(is_broken, kind="stable")
        count = missing if attempt == _REDRAWS - 1 else min(missing, int((~is_broken).sum()))
        kept.append(drawn.take(good[:count]))
        if not (missing := missing - count):
            break
    return stack(*kept)


class ColumnModel:
    """Draws one column given others: the smoothed value of a member from the same leaf."""

    def __init__(
        self, study: Study, name: str, given: list[str], leaf: int, rng: np.random.Generator
    ) -> None:
        from sklearn.tree import DecisionTreeRegressor

        members = study.tables["members"]
        self.name, cells = name, members.columns[name]
        is_date = any(column.name == name and column.role == "date" for column in study.columns)
        is_quantity = cells.dtype.kind == "f"
        self._curve = QuantileCurve(cells, leaf, is_date=is_date) if is_quantity else None
        is_donor = np.ones(len(cells), dtype=bool)
        if not is_quantity and (is_common := np.bincount(cells)[cells] >= max(3, leaf // 10)).any():
            is_donor = is_common
        donors = rng.permutation(np.flatnonzero(is_donor))[:_MOST_ROWS_FITTED]
        real = {other: members.columns[other][donors] for other in given}
        self._values = cells[donors]
        target = _Features(self._values)(self._values)
        self._features = {other: _Features(column) for other, column in real.items()}
        # A level that fixes this one is copied as a rule, however few members it has.
        self._parent = next((n for n, c in real.items() if _fixes(c, self._values)), None)
        self._tree: Any = None
        if given and not self._parent:
            self._features = _most_related(self._features, real, target)
            self._slopes = _ridge(self._terms(real), target, leaf)
            tree = DecisionTreeRegressor(
                min_samples_leaf=leaf, random_state=int(rng.integers(2**31))
            )
            self._tree = tree.fit(self._matrix(real), target)
        leaves = self._leaves(real, len(donors))
        order = np.argsort(leaves, kind="stable")
        self._ordered, self._values = leaves[order], self._values[order]

    def draw(self, columns: dict[str, Array], rows: int, rng: np.random.Generator) -> Array:
        leaves = self._leaves(columns, rows)
        start, end = (self._ordered.searchsorted(leaves, side) for side in ("left", "right"))
        is_known = end > start
        values = self._values[
            rng.integers(start * is_known, np.where(is_known, end, len(self._values)))
        ]
        return self._curve.around(values, rng) if self._curve else values

    def _leaves(self, columns: dict[str, Array], rows: int) -> Ints:
        if self._parent:
            return columns[self._parent]
        return self._tree.apply(self._matrix(columns)) if self._tree else np.zeros(rows, dtype=int)

    def _matrix(self, columns: dict[str, Array]) -> Floats:
        each = [features(columns[name]) for name, features in self._features.items()]
        # A tree of few leaves misses many small effects, which a linear score adds up for it.
        return np.hstack([*each, self._terms(columns) @ self._slopes])

    def _terms(self, columns: dict[str, Array]) -> Floats:
        return np.hstack([each.terms(columns[name]) for name, each in self._features.items()])


class _Features:
    """A quantity as its rank and whether it is a gap; a category as its common levels."""

    def __init__(self, real: Array) -> None:
        self._known = np.sort(real[real == real])
        self._has_gaps = len(self._known) < len(real)
        is_category = real.dtype.kind == "i"
        counts = np.bincount(real) if is_category else None
        self._levels = (
            None
            if counts is None
            else np.argsort(-counts, kind="stable")[
                : min(_MOST_INDICATORS, np.count_nonzero(counts))
            ]
        )

    def __call__(self, cells: Array) -> Floats:
        if self._levels is not None:
            return np.asarray(cells[:, None] == self._levels, dtype=float)
        twice = self._known.searchsorted(cells) + self._known.searchsorted(cells, "right")
        ranks = np.where(np.isnan(cells), 0.5, twice / max(2 * len(self._known), 1))
        return np.column_stack([ranks, np.isnan(cells)][: 1 + self._has_gaps])

    def terms(self, cells: Array) -> Floats:
        """For the linear score. A rank flattens the tails, which its normal score restores."""
        features = self(cells)
        if self._levels is not None:
            return features
        normal = special.ndtri(features[:, :1].clip(_TAIL, 1 - _TAIL))
        return np.hstack([features, normal / 2, normal**2 / 4])


def _ridge(features: Floats, target: Floats, leaf: int) -> Floats:
    """The penalty leaves little weight to a level that has under ``leaf`` members."""
    centred = features - features.mean(axis=0)
    penalty = leaf / 4 * np.eye(features.shape[1])
    slopes = np.linalg.solve(centred.T @ centred + penalty, centred.T @ target[:, :_MOST_SCORES])
    return np.asarray(slopes, dtype=float)


def _fixes(parent: Array, cells: Array) -> bool:
    if (
        parent.dtype.kind != "i"
        or cells.dtype.kind != "i"
        or 10 * len(np.unique(parent)) > len(parent)
    ):
        return False
    return len(np.unique(parent * (int(cells.max()) + 1) + cells)) == len(np.unique(parent))


def _most_related(
    features: dict[str, _Features], real: dict[str, Array], target: Floats
) -> dict[str, _Features]:
    if len(features) <= _MOST_PREDICTORS:
        return features
    centred = target - target.mean(axis=0)

    def strength(name: str) -> float:
        column = features[name](real[name])
        return float((abs(column.T @ centred).max(axis=1) / (column.std(axis=0) + 1e-9)).max())

    return {name: features[name] for name in sorted(features, key=strength)[-_MOST_PREDICTORS:]}
