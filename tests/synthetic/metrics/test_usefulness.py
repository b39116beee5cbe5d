"""Usefulness, against pandas and SciPy."""

import numpy as np
import pytest
from scipy.spatial.distance import euclidean
from support.samples import people, typed

from mia_core.synthetic.metrics.usefulness import measure_usefulness


def test_usefulness_matches_its_definitions():
    members = people(500, 0)[["age", "weight", "region"]]
    release = people(400, 1)[["age", "weight", "region"]].assign(
        weight=lambda f: f["weight"] / 2 + 37
    )
    found = measure_usefulness(*typed(members=members, synthetic=release).values())
    shares = [
        t["region"].value_counts(normalize=True).sort_index() ** 0.5 for t in (members, release)
    ]
    by_column = {entry.column: entry.hellinger for entry in found.columns}
    assert by_column["region"] == pytest.approx(euclidean(*shares) / np.sqrt(2))
    assert found.columns[0].column == "weight"
    spreads = release[["age", "weight"]].std(ddof=0) / members[["age", "weight"]].std(ddof=0)
    assert found.spread_kept == pytest.approx(spreads.mean())
    pair = typed(members=members[["age", "weight"]], synthetic=release[["age", "weight"]])
    change = abs(members["age"].corr(members["weight"]) - release["age"].corr(release["weight"]))
    assert measure_usefulness(*pair.values()).correlation_change == pytest.approx(change)
    same = measure_usefulness(pair["members"], pair["members"])
    assert (same.score, same.correlation_change, same.spread_kept) == (100, 0, 1)
