"""What depends on members and holdout alone, and so serves every release that is made from them."""

from functools import partial

import numpy as np

from mia_core.base.arrays import Ints, Mask
from mia_core.base.cores.once import Keeper, once
from mia_core.base.findings import Finding
from mia_core.base.options import Ncp
from mia_core.space.points import Points
from mia_core.space.projection import Projection, members_space
from mia_core.synthetic.attacks.candidates import Candidates, pooled_order
from mia_core.synthetic.histories.knowledge import RowKnowledge, row_knowledge
from mia_core.synthetic.metrics.distances import Distances, opposite_distances
from mia_core.synthetic.sampling import RowSample, draw_sample
from mia_core.tables.checks.repeats import listed_again
from mia_core.tables.table import Part, Study


class Population(Keeper):
    def __init__(
        self, study: Study, seed: int, scored: Ints | None = None, *, keeps_repeats: bool = False
    ) -> None:
        """``scored`` is as in `Candidates`."""
        self.study, self.seed, self.scored = study, seed, scored
        self._keeps_repeats = keeps_repeats or study.people is not None

    @once
    def space(self) -> Projection:
        """Fitted on the members alone, as the published metric is. No attack uses it."""
        return members_space(self.study)

    @once
    def candidates(self) -> Candidates:
        tables = self.study.tables
        return Candidates(
            tables["members"], tables["holdout"], self.seed, self.ordered, self.scored
        )

    @once
    def ordered(self) -> Ints:
        """From the tables as they were read, so that every release faces the same sample."""
        order = pooled_order(self.study.real["members"], self.study.real["holdout"])
        return order[~self._is_repeat[order]]

    def counted_once(self, part: Part) -> Ints | slice:
        """Return a real table's rows, without those that list a person again."""
        size = len(self.study.real["members"])
        is_repeat = self._is_repeat[:size] if part == "members" else self._is_repeat[size:]
        return np.flatnonzero(~is_repeat) if is_repeat.any() else slice(None)

    @property
    def repeats_notice(self) -> list[Finding]:
        rows = int(self._is_repeat.sum())
        return [Finding("repeats_counted_once", {"rows": rows})] if rows else []

    @once
    def _is_repeat(self) -> Mask:
        real = self.study.real
        if self._keeps_repeats:
            return np.zeros(len(real["members"]) + len(real.get("holdout", ())), dtype=bool)
        return listed_again(real["members"], real.get("holdout"))

    @once
    def linked_rows(self) -> list[RowKnowledge]:
        people = self.study.people
        return row_knowledge(people, self.candidates, (), {}) if people else []

    @property
    def sampling_notice(self) -> tuple[Finding, ...]:
        tables = self.study.tables
        sample = draw_sample(len(tables["members"]), len(tables.get("holdout", ())), self.seed)
        findings = [Finding("targets_sampled", sample.sizes)] if sample else []
        if "holdout" in tables:
            for rows in self.linked_rows:
                if (most := rows.most_scored) < rows.counts[self.candidates.scored].max():
                    findings.append(
                        Finding("rows_sampled", {"name": rows.table.name, "rows": most})
                    )
        return tuple(findings)

    def opposite(
        self, ncp: Ncp, members: Points, holdout: Points, sample: RowSample | None
    ) -> Distances:
        """Return the normalised rate's denominators, from both tables' points in ``space``."""
        measure = partial(opposite_distances, members, holdout, self.seed, sample)
        return self.kept(("opposite", ncp, sample is None), measure)
