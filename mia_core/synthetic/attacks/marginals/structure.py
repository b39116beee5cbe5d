"""Which tables of counts a generator learnt, found greedily within a budget."""

from collections.abc import Iterable, Sequence
from itertools import combinations, islice
from typing import TypeAlias

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.synthetic.attacks.marginals.bins import FineColumn
from mia_core.synthetic.attacks.marginals.cells import Cells, cross

# The places of a table's columns, in order.
Marginal: TypeAlias = tuple[int, ...]

# One search reads about so many rows, over all its tables.
_ROWS_READ = 8_000_000
_TABLES_READ = (60, 2_500)
_MOST_PARTNERS = 25
# Partners are chosen on so many rows, with fewer bins as the table widens.
_ROWS_RELATED = 2_000
_INDICATORS = 1_000
_BINS_RELATED = (2, 20)
# In standard errors. The best of all the tables seldom gets there by chance.
_CLEAR_AVOIDANCE = 4.0
# Tried on the best tables only. Refitting cannot start from bins that show no avoidance at all.
_OTHER_QUANTILES = (4, 5, 6, 8, 12, 15, 20)
_REFITS = 8
_CONTEXTS = 4


class Structure:
    """``avoidance`` holds every table that was tried with the present ``columns``."""

    def __init__(self, columns: Sequence[Cells], partners: Ints) -> None:
        self.columns, self._partners = list(columns), partners
        self.avoidance: dict[Marginal, float] = {}
        rows = len(columns[0].codes)
        # Among more tables than rows, the best would be so by chance.
        self.budget = int(np.clip(min(_ROWS_READ // rows, rows), *_TABLES_READ))

    def cells(self, marginal: Iterable[int]) -> Cells:
        return cross(self.columns[place] for place in marginal)

    def best(self, size: int | None = None) -> list[Marginal]:
        found = [m for m in self.avoidance if len(m) == size] if size else self.avoidance
        return sorted(found, key=self.avoidance.__getitem__, reverse=True)

    @property
    def strength(self) -> float:
        return float(np.mean([self.avoidance[m] for m in self.best()[: len(self.columns)]]))

    @property
    def is_clear(self) -> bool:
        return max(self.avoidance.values()) > _CLEAR_AVOIDANCE

    def weigh(self, marginals: Iterable[Marginal]) -> "Structure":
        self.avoidance = {m: self.cells(m[:-1]).avoidance(self.columns[m[-1]]) for m in marginals}
        return self

    def search(self, known: Sequence[Marginal] = ()) -> "Structure":
        """Pairs of related columns grow into tables of three, and the best of those into four."""
        pairs = self._pairs(self.budget // 4)
        budget = self.budget // (3 if known else 1)
        self.weigh([*pairs, *known])
        parts = (part for m in known for part in combinations(m, 2))
        self._grow(dict.fromkeys([*parts, *pairs]), budget // 2)
        self._grow(self.best(3), budget // 3)
        return self

    def minimal(self, count: int) -> list[Marginal]:
        """The best first, without those that owe their place to a smaller table."""
        found = (
            m
            for m in self.best()
            if all(
                self.avoidance.get(part, 0) < self.avoidance[m]
                for part in combinations(m, len(m) - 1)
            )
        )
        return list(islice(found, count))

    def plausible(self) -> list[Marginal]:
        """The best tables, then the closest pairs: those are too full to show any avoidance."""
        count = min(len(self.columns), self.budget // 12)
        return list(dict.fromkeys([*self.minimal(4 * count), *self._pairs(3 * count)]))

    def refit(self, fine: Sequence[FineColumn]) -> None:
        marginals = self.minimal(min(4 * len(fine), self.budget // 3))
        for place, column in enumerate(fine):
            own = [m for m in marginals if place in m][:_CONTEXTS]
            if column.steps > 2 and own:
                contexts = [self.cells(p for p in m if p != place) for m in own]
                self.columns[place] = column.refitted(self.columns[place], contexts)
        self.search(marginals)

    def _pairs(self, count: int) -> list[Marginal]:
        """Each column with its closest partner, then with the next, and so on."""
        pairs = (sorted(pair) for row in self._partners.T.tolist() for pair in enumerate(row))
        return list(islice(dict.fromkeys(map(tuple, pairs)), count))

    def _grow(self, marginals: Iterable[Marginal], budget: int) -> None:
        for marginal in marginals:
            near = dict.fromkeys(self._partners[list(marginal)].T.ravel().tolist())
            added = islice((place for place in near if place not in marginal), _MOST_PARTNERS)
            grown = {tuple(sorted((*marginal, place))): place for place in added}
            if new := [m for m in grown if m not in self.avoidance][:budget]:
                cells = self.cells(marginal).occupied()
                self.avoidance |= {m: cells.avoidance(self.columns[grown[m]]) for m in new}
                if (budget := budget - len(new)) == 0:
                    return


def recover_structure(fine: Sequence[FineColumn]) -> Structure:
    starts = [[c.by_quantile() for c in fine], [c.by_width() for c in fine]]
    partners = _partners(starts[0])
    structure = max((Structure(s, partners).search() for s in starts), key=lambda s: s.strength)
    best = structure.best()[: min(2 * len(fine), structure.budget // 10)]
    others = (Structure([c.by_quantile(n) for c in fine], partners) for n in _OTHER_QUANTILES)
    rival = max((other.weigh(best) for other in others), key=lambda s: s.strength)
    if rival.strength > structure.strength:
        structure = rival.search(best)
    for _ in range(_REFITS):
        if not structure.is_clear:
            break
        before = structure.strength
        structure.refit(fine)
        if structure.strength < 1.01 * before:
            break
    return structure


def _partners(columns: Sequence[Cells]) -> Ints:
    """For each column, those that go most with it in the release, as a network's parents do.

    Chi-squared favours columns of many bins, as does the mutual information that generators use.
    """
    real, count = columns[0].real, len(columns)
    most = int(np.clip(_INDICATORS // count, *_BINS_RELATED))
    coarse = [c.codes[real : real + _ROWS_RELATED] * min(most, c.count) // c.count for c in columns]
    blocks = [codes == np.unique(codes)[:, None] for codes in coarse]
    indicators = np.vstack(blocks).astype(float)
    indicators /= np.sqrt(indicators.sum(axis=1, keepdims=True))
    starts = np.cumsum([0, *map(len, blocks[:-1])])
    squares = np.add.reduceat((indicators @ indicators.T) ** 2, starts, axis=0)
    # Rounded, so that ties do not depend on how the product was summed.
    closeness = np.add.reduceat(squares, starts, axis=1).round(9)
    np.fill_diagonal(closeness, -np.inf)
    return np.argsort(-closeness, axis=1, kind="stable")[:, : min(_MOST_PARTNERS, count - 1)]
