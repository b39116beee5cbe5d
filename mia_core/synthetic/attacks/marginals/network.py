"""From the tables that a generator learnt to each candidate's odds of being a member."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import special

from mia_core.base.arrays import Array, Floats, Ints, by_blocks
from mia_core.base.cores.threads import in_threads
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.marginals import loops
from mia_core.synthetic.attacks.marginals.bins import FineColumn
from mia_core.synthetic.attacks.marginals.cells import Cells
from mia_core.synthetic.attacks.marginals.structure import Marginal, Structure, recover_structure
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE

# The share of a column's cells that its parents are not expected to explain.
_NOISE = 0.2
# What the column's overall shares weigh among its parents' rows, in people.
_PRIOR = 0.2
# Families overlap, so each counts for less than it would alone.
_WEIGHT = 0.25
_LEAD = 4
_ROUNDS = 4


@dataclass(frozen=True)
class _Family:
    """A column given its parents. ``shares`` is how common each row's own bin of it is."""

    parents: Cells
    cells: Cells
    shares: Floats

    def merits(self) -> tuple[float, float]:
        """The release's likelihood under the candidates' counts, then mostly its lead over theirs.

        The first finds the real parents of a faithful generator, the second what it overfits.
        """
        table = self.parents.codes, self.cells.codes, self.cells.count, self.cells.real
        real, released = loops.mean_gains(*table, self.shares, _NOISE, _PRIOR)
        return released, released + _LEAD * (released - real)

    def log_odds(self, membership: Floats) -> Floats:
        """How much likelier the release's counts are with each candidate than without."""
        tables, real = (self.cells, self.parents), self.cells.real

        def count(table: Cells) -> tuple[Array, Ints]:
            return np.bincount(table.codes[:real], membership), table.uses

        (held, uses), (parents_held, parents_uses) = map(count, tables)

        def of_rows(cell: Ints, parent: Ints, shares: Floats, own: Floats) -> Floats:
            alike, given, hits = held[cell] - own, parents_held[parent] - own, uses[cell]
            inside, outside = _chance(alike + 1, given + 1, shares), _chance(alike, given, shares)
            misses = parents_uses[parent] - hits
            return np.asarray(
                hits * np.log(inside / outside) + misses * np.log((1 - inside) / (1 - outside))
            )

        return by_blocks(of_rows, *(t.codes[:real] for t in tables), self.shares[:real], membership)


@attack(
    "candidates",
    later("Remembered counts"),
    later("Checks whether the release's cross-tables count the person in."),
)
def marginals(knowledge: AttackerKnowledge) -> Scores | None:
    """Recovers a Bayesian network from the release, then infers whose rows its counts hold."""
    columns = (
        FineColumn.of(cells, knowledge.release.columns[name])
        for name, cells in knowledge.candidates.columns.items()
    )
    fine = [column for column in columns if np.count_nonzero(column.cells.holders) > 1]
    if len(fine) < 2:
        return None
    structure = recover_structure(fine)
    # Among so many people, only a sparse table can give anyone away.
    if len(knowledge.candidates) > MOST_WITHOUT_SAMPLE and not structure.is_clear:
        return None
    families = _families(structure)
    total = np.full(len(knowledge.candidates), special.logit(knowledge.member_share))
    odds = np.zeros((len(families), len(total)))
    # Candidates who share a cell compete to explain it, as in `value_reuse`.
    for _ in range(_ROUNDS):
        for family, own in zip(families, odds, strict=True):
            total -= own
            own[:] = _WEIGHT * family.log_odds(by_blocks(special.expit, total))
            total += own
    return Scores(-odds.sum(axis=0))


def _families(structure: Structure) -> list[_Family]:
    """For each column and each kind of merit, the best parents."""
    shares = [((c.holders + c.uses) / (len(c.codes) + 1))[c.codes] for c in structure.columns]

    def weigh(marginal: Marginal, child: int) -> tuple[tuple[float, float], _Family]:
        parents = structure.cells(place for place in marginal if place != child).occupied()
        family = _Family(parents, parents.by(structure.columns[child]), shares[child])
        return family.merits(), family

    best: dict[tuple[int, int], tuple[float, _Family]] = {}
    for marginal in structure.plausible():
        weighed = in_threads(partial(weigh, marginal), marginal, rows=len(shares[0]))
        for child, (merits, family) in zip(marginal, weighed, strict=True):
            for kind, merit in enumerate(merits):
                if merit > best.get((child, kind), (-np.inf,))[0]:
                    best[child, kind] = merit, family
    return [family for _, family in best.values()]


def _chance(alike: Array, given: Array, shares: Floats) -> Floats:
    return (1 - _NOISE) * (alike + _PRIOR * shares) / (given + _PRIOR) + _NOISE * shares
