"""The figures of each k without any attack, fast enough for a slider to wait for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.findings import Finding
from mia_core.synthetic.sweep_result import SweepPoint
from mia_core.tables.split import RealTables
from mia_core.tables.table import Input, Part, Study

# With these, the eight usual values of k take a few seconds.
_MOST_PEOPLE: Mapping[Part, int] = {"members": 4_000, "holdout": 2_000}


@dataclass(frozen=True)
class Preview:
    points: tuple[SweepPoint, ...]
    inputs: Mapping[Part, Input]
    # Those of the checks on the real tables, without the control.
    findings: tuple[Finding, ...]
    # The people measured in each table, if they are not everyone.
    sample: Mapping[Part, int] | None


class SampledTables(RealTables):
    """They are read whole, so that the columns keep their roles, and then sampled."""

    def study(self) -> Study:
        study, rng = super().study(), np.random.default_rng(0)
        tables = {
            part: table.take(np.sort(rng.permutation(len(table))[: _MOST_PEOPLE[part]]))
            for part, table in study.tables.items()
        }
        return replace(study, tables=tables, real=tables)


def sample_sizes(study: Study) -> dict[Part, int] | None:
    sizes = {part: len(table) for part, table in study.tables.items()}
    return None if all(study.inputs[part].rows == sizes[part] for part in sizes) else sizes
