"""What an attacker has of one linked table: the candidates' rows and the release's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.base.cores.once import once
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.sampling import rows_scored_each
from mia_core.tables.table import People, Rows, Table, stack


@dataclass(frozen=True, eq=False)
class RowKnowledge:
    """Rows come in the candidates' order, and ``owners`` are places among the candidates."""

    table: Rows
    candidates: Candidates
    # The only columns that the attacker knows.
    columns: tuple[str, ...]
    level_values: Mapping[str, Floats]

    @property
    def people(self) -> int:
        return len(self.candidates.origins)

    @once
    def owners(self) -> Ints:
        return self._owners[self._order]

    @once
    def counts(self) -> Ints:
        return np.bincount(self.owners, minlength=self.people)

    @property
    def has_histories(self) -> bool:
        return bool(self.counts.max() > 1)

    @property
    def most_scored(self) -> int:
        return rows_scored_each(self.counts[self.candidates.scored], len(self.owners))

    def real(self, name: str) -> Floats:
        """As it was read, before any rounding to the release's grid."""
        return np.concatenate([table.columns[name] for table in self.table.real.values()])[
            self._order
        ]

    def by_row(self) -> AttackerKnowledge:
        """It grows large as it is used, so it is not kept."""
        tables, drawn = self.table.tables, self.candidates
        pooled = stack(*(tables[part].select(self.columns) for part in ("members", "holdout")))
        places = np.arange(len(self.owners)) - (self.counts.cumsum() - self.counts)[self.owners]
        scored = np.flatnonzero(np.isin(self.owners, drawn.scored) & (places < self.most_scored))
        release: Table = tables["synthetic"].select(self.columns)
        return AttackerKnowledge(
            pooled.take(self._order),
            release,
            scored,
            drawn.member_share,
            drawn.seed,
            self.level_values,
            owners=self.owners,
        )

    @once
    def _owners(self) -> Ints:
        members, owners = int(self.candidates.is_member.sum()), self.table.owners
        pooled = np.append(owners["members"], members + owners["holdout"])
        return np.argsort(self.candidates.origins).take(pooled)

    @once
    def _order(self) -> Ints:
        """Each person's rows are shuffled, so that their first few are a random draw."""
        shuffled = np.random.default_rng([self.candidates.seed, 4]).permutation(len(self._owners))
        return shuffled[np.argsort(self._owners[shuffled], kind="stable")]


def row_knowledge(
    people: People, candidates: Candidates, known: Sequence[str], level_values: Mapping[str, Floats]
) -> list[RowKnowledge]:
    """For each table of which the attacker knows a column; ``known`` is empty for all."""
    columns = (
        tuple(n for n in t.tables["members"].columns if n in known or not known)
        for t in people.tables
    )
    return [
        RowKnowledge(table, candidates, names, level_values)
        for table, names in zip(people.tables, columns, strict=True)
        if names
    ]
