"""Members whose whole row is in the release, exactly or but for a detail."""

import functools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mia_core.base import significance
from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.base.cores.threads import in_threads
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.linkage import is_near
from mia_core.synthetic.disclosures.chance import chance_of, outsiders_explain
from mia_core.synthetic.disclosures.rarity import Spacing
from mia_core.synthetic.disclosures.result import Disclosed
from mia_core.tables.table import comparable, stack

# Only the best pairs are weighed finely, so that a large table costs no more than its linkage.
_MOST_PAIRS = 20_000
# The weight that each test uses, and the pairs that it looks at.
_TESTS = (("exact", "equal"), ("exact", "near"), ("close", "near"))


@dataclass(frozen=True)
class _Pairs:
    """Real rows, each with record linkage's weights for its closest row on one side."""

    rows: Ints
    partners: Ints
    # Of the cells that are equal, then of all cells by how close they are.
    weights: Mapping[str, Floats]
    # Whether the rows are equal, and whether they differ in a detail at most.
    is_alike: Mapping[str, Mask]


class RowSearch:
    """``people`` gives each candidate row's person. Members come first, up to ``members``."""

    def __init__(self, knowledge: AttackerKnowledge, people: Ints, members: int) -> None:
        self._knowledge, self._people, self._members = knowledge, people, members

    def disclosed(self, tests: int, *, members_alone: bool = False) -> Iterator[Disclosed]:
        """Yield the copies, then the near-copies. ``tests`` is the number of tables searched.

        Real people's own copies and near-copies say whether a match is suspect. To be beyond doubt
        it must also outweigh their partial agreements, which show how columns depend on each other.
        """
        released, real = self._pairs
        is_counted = self._people < (self._members if members_alone else np.inf)
        tries = np.count_nonzero(self._people < self._members) * len(self._knowledge.release)
        odds = 2 * tries / np.count_nonzero(is_counted) ** 2
        ours, theirs = self._people[real.rows], self._people[real.partners]
        couples = np.minimum(ours, theirs) * (self._people.max() + 1) + np.maximum(ours, theirs)
        is_kept = is_counted[real.rows] & is_counted[real.partners]
        is_own = ~np.isin(released.rows, real.rows[is_kept & real.is_alike["equal"]])
        people = self._people[released.rows]

        def scores(weights: Floats, groups: Ints, among: Mask) -> "pd.Series[Any]":
            return pd.Series(weights[among] - np.log(tries)).groupby(groups[among]).max()

        for weight, likeness in _TESTS:
            is_alike = released.is_alike[likeness] & is_own
            if not (people[is_alike] < self._members).any():
                continue
            anyone = scores(released.weights[weight], people, is_alike)
            matches = anyone[anyone.index < self._members]
            meetings = [
                scores(real.weights[weight], couples, among).to_numpy()
                for among in (is_kept & real.is_alike[likeness], is_kept)
            ]
            weighs = [functools.partial(chance_of, meetings=each, odds=odds) for each in meetings]
            alike, partial = (weigh(matches.to_numpy()) for weigh in weighs)
            chance = alike if alike.p_value < partial.p_value else partial
            if len(_TESTS) * tests * chance.p_value < significance.DISCLOSURE_SUSPECTED:
                found = matches.index[matches >= chance.threshold].to_numpy()
                is_certain = len(_TESTS) * tests * partial.p_value < significance.DISCLOSURE
                is_exact = np.isin(found, people[released.is_alike["equal"]])
                sizes = self._members, self._people.max() + 1
                is_usual = outsiders_explain(anyone, sizes, weighs[chance is partial])
                yield Disclosed("row", None, found[is_exact], is_certain, is_explained=is_usual)
                yield Disclosed(
                    "near_row", None, found[~is_exact], is_certain, is_explained=is_usual
                )

    @functools.cached_property
    def _pairs(self) -> tuple[_Pairs, _Pairs]:
        knowledge, linkage = self._knowledge, self._knowledge.linkage
        rows = [
            _best(np.flatnonzero(linkage.closest_released >= 0), linkage.weights[0]),
            _best(np.flatnonzero(linkage.closest_real >= 0), linkage.weights[1]),
        ]
        partners = linkage.closest_released[rows[0]], linkage.closest_real[rows[1]]
        # The pair's own real rows are no evidence of how common its values are.
        own = np.repeat([1, 2], [len(each) for each in rows])

        def weigh(name: str) -> tuple[Floats, Mask]:
            real, released = knowledge.candidates.columns[name], knowledge.release.columns[name]
            theirs = np.append(released[partners[0]], real[partners[1]])
            return _agreement(real, real[np.concatenate(rows)], theirs, own)

        near, exact, is_equal = np.zeros(len(own)), np.zeros(len(own)), np.ones(len(own), bool)
        for weights, is_same in in_threads(weigh, knowledge.candidates.columns):
            near += weights
            exact += weights * is_same
            is_equal &= is_same
        both, size = stack(knowledge.candidates, knowledge.release), len(self._people)

        def pairs(side: int, closest: Ints) -> _Pairs:
            among, is_asked = own == side + 1, np.bincount(rows[side], minlength=size) > 0
            return _Pairs(
                rows[side],
                partners[side],
                {"exact": exact[among], "close": near[among]},
                {"equal": is_equal[among], "near": is_near(both, closest, is_asked)[rows[side]]},
            )

        return pairs(0, size + linkage.closest_released), pairs(1, linkage.closest_real)


def _best(rows: Ints, weights: Floats) -> Ints:
    if len(rows) <= _MOST_PAIRS:
        return rows
    return rows[np.argpartition(-weights[rows], _MOST_PAIRS)[:_MOST_PAIRS]]


def _agreement(real: Array, ours: Array, theirs: Array, own: Ints) -> tuple[Floats, Mask]:
    """Return minus the log of the chance that a stranger agrees as well, and which are equal."""
    if real.dtype.kind == "i":
        is_same = ours == theirs
        others = np.maximum(np.bincount(real)[ours] - own, 1)
        return np.where(is_same, np.log(len(real) / others), 0), is_same
    spacing = Spacing(comparable(real))
    ours, theirs = comparable(ours), comparable(theirs)
    are_gaps, reach = np.isnan(ours) & np.isnan(theirs), abs(ours - theirs)
    others = np.where(are_gaps, np.maximum(len(real) - len(spacing.values) - own, 1.0), len(real))
    known = np.flatnonzero(np.isfinite(reach))
    # Searching in order is several times faster.
    known = known[np.argsort(ours[known])]
    around: tuple[Array, Array] = ours[known], reach[known]
    others[known] = np.maximum(spacing.count(*around) - own[known], spacing.expected(*around))
    return np.maximum(np.log(len(real) / others), 0), are_gaps | (reach == 0)
