"""Members and release as matrices with the same columns, for the models of an analyst."""

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.space.encoding import Scale
from mia_core.tables.table import Table

MOST_FEATURES = 300
_MOST_LEVELS = 5


def design_matrices(members: Table, release: Table) -> tuple[Floats, Floats, list[str]]:
    """With the column behind each feature. A column that the release lacks is all zeros there."""
    features: list[tuple[str, Array, Array]] = []
    for name, real in members.columns.items():
        released = release.columns.get(name)
        sides = real, real[:1].repeat(len(release)) if released is None else released
        if real.dtype.kind == "i":
            features += [
                (name, sides[0] == level, sides[1] == level) for level in common_levels(real)
            ]
        elif scale := Scale.fit(real):
            features.append((name, scale.apply(sides[0]), scale.apply(sides[1])))
            if np.isnan(real).sum() >= SMALLEST_GROUP:
                features.append((name, np.isnan(sides[0]), np.isnan(sides[1])))
        if len(features) >= MOST_FEATURES:
            break
    ours = np.column_stack([np.zeros((len(members), 0)), *(each[1] for each in features)])
    theirs = np.column_stack([np.zeros((len(release), 0)), *(each[2] for each in features)])
    return ours, theirs, [each[0] for each in features]


def common_levels(codes: Ints) -> Ints:
    counts = np.bincount(codes)
    common = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, (counts > 0).sum() - 1)]
    return common[counts[common] >= SMALLEST_GROUP]
