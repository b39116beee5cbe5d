import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from mia_core.space.neighbours import count_within, nearest, nearest_others
from mia_core.space.points import Levels, Points

CLOUDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "lattice": lambda rng, shape: rng.integers(2, size=shape).astype(float),
    # float32 cannot tell these points apart.
    "far and tight": lambda rng, shape: 1e4 + 1e-5 * rng.normal(size=shape),
    "outliers": lambda rng, shape: rng.standard_cauchy(size=shape) ** 3 % 1e9,
}


@settings(max_examples=150)
@given(
    seed=st.integers(0, 999),
    cloud=st.sampled_from(list(CLOUDS)),
    dimensions=st.sampled_from([1, 3, 11, 40]),
    size=st.integers(1, 400),
    k=st.integers(1, 12),
    coded=st.booleans(),
)
def test_matches_brute_force(seed, cloud, dimensions, size, k, coded):
    rng = np.random.default_rng(seed)
    a, b = (CLOUDS[cloud](rng, (rows, dimensions)) for rows in (30, size))
    squares, queries, references = cdist(a, b, "sqeuclidean"), Points(a), Points(b)
    if coded:
        weights = np.append(-1, rng.uniform(2, 500, 9))
        ours, theirs = rng.integers(10, size=30), rng.integers(10, size=size)
        squares += (ours[:, None] != theirs) * (weights[ours][:, None] + weights[theirs])
        queries = Points(a, (Levels(ours, weights),))
        references = Points(b, (Levels(theirs, weights),))
    found, expected = nearest(queries, references, k), np.sqrt(np.sort(squares)[:, :k])
    np.testing.assert_allclose(found.distances, expected, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(squares, found.rows, 1), expected**2, rtol=1e-9)
    assert all(len(set(rows)) == len(rows) for rows in found.rows)
    radii = expected[:, -1]
    counts = (np.sqrt(squares) <= radii[:, None] * (1 + 1e-9)).sum(axis=1)
    assert np.array_equal(count_within(queries, radii, references), counts)


@settings(max_examples=60)
@given(
    st.integers(0, 999), st.sampled_from(list(CLOUDS)), st.sampled_from([2, 5]), st.integers(1, 9)
)
def test_a_large_table_in_few_dimensions_matches_scipy(seed, cloud, dimensions, k):
    rng = np.random.default_rng(seed)
    a, b = (CLOUDS[cloud](rng, (rows, dimensions)) for rows in (50, 20_000))
    apart = cdist(a, b)
    found, expected = nearest(Points(a), Points(b), k), np.sort(apart)
    np.testing.assert_allclose(found.distances, expected[:, :k], rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(apart, found.rows, 1), expected[:, :k])
    assert all(len(set(rows)) == len(rows) for rows in found.rows)
    radii = expected[np.arange(50), rng.integers(3_000, size=50)]
    counts = (apart <= radii[:, None] * (1 + 1e-9)).sum(axis=1)
    assert np.array_equal(count_within(Points(a), radii, Points(b), 2_000), counts.clip(max=2_000))


@settings(max_examples=30)
@given(
    st.integers(0, 999), st.sampled_from(list(CLOUDS)), st.sampled_from([1, 7, 40]), st.booleans()
)
def test_a_large_table_in_many_dimensions_matches_scipy(seed, cloud, k, has_indicators):
    rng = np.random.default_rng(seed)
    a, b = (CLOUDS[cloud](rng, (rows, 20)) for rows in (300, 9_000))
    if has_indicators:
        # Queries fall inside the gap, and so do a few references.
        a[:, :3], b[:, :3] = rng.uniform(0, 4, (300, 3)), 4 * rng.integers(2, size=(9_000, 3))
        b[1:50:5] = a[:10]
    apart = cdist(a, b)
    found, expected = nearest(Points(a), Points(b), k), np.sort(apart)[:, :k]
    np.testing.assert_allclose(found.distances, expected, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(np.take_along_axis(apart, found.rows, 1), expected)
    assert all(len(set(rows)) == len(rows) for rows in found.rows)


@pytest.mark.parametrize("shape", [(1_500, 7_001), (1_000, 9_001)])
def test_many_threads_give_the_same_neighbours(monkeypatch, shape):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(rows, 12)) for rows in shape)
    assert np.array_equal(nearest(Points(a), Points(b), 3).rows, cdist(a, b).argsort()[:, :3])


@pytest.mark.parametrize("dimensions", [2, 20])
def test_a_point_is_never_its_own_neighbour_even_among_copies(dimensions):
    points = Points(np.repeat(np.random.default_rng(0).normal(size=(5, dimensions)), 9, axis=0))
    found = nearest_others(points, 3)
    assert not (found.rows == np.arange(45)[:, None]).any()
    assert not found.distances.any()


def test_never_builds_the_full_matrix():
    points = Points(np.random.default_rng(0).normal(size=(12_000, 16)))
    tracemalloc.start()
    nearest(points, points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000**2 * 4 / 5


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_costs_only_a_compilation(tmp_path):
    (tmp_path / "loops.py").write_text(
        "from mia_core.space.compiling import compiled\n"
        "def add(x): return x + 1\n"
        "def times(x): return x * 3\n"
        "print(compiled(add)(1), compiled(times)(2))"
    )

    def run():
        environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, tmp_path / "loops.py"]
        assert subprocess.check_output(command, env=environment, text=True) == "2 6\n"

    run()
    (first, second), (code, other) = (sorted(tmp_path.rglob(f"*.{e}")) for e in ("nbi", "nbc"))
    code.write_bytes(b"")
    second.write_bytes(b"rubbish")
    run()
    assert second.read_bytes() != b"rubbish"
    # A folder in a file's place cannot be written, even by root.
    for path in (first, other):
        path.unlink()
        path.mkdir()
    run()


@pytest.mark.parametrize("k", [1, 3, 70])
def test_ties_go_to_the_lower_row_in_piles_and_out_of_them(k):
    rng = np.random.default_rng(k)
    a, b = (np.minimum(rng.geometric(0.7, (rows, 3)), 4.0) for rows in (200, 3_000))
    squares = cdist(a, b, "sqeuclidean")
    expected = np.argsort(squares, axis=1, kind="stable")[:, :k]
    assert np.array_equal(nearest(Points(a), Points(b), k).rows, expected)
    assert np.array_equal(count_within(Points(a), np.ones(200), Points(b)), (squares <= 1).sum(1))


@pytest.mark.parametrize("scale", [1e-25, 1e25])
def test_points_that_float32_cannot_square_are_still_ranked(scale):
    a, b = np.random.default_rng(0).normal(size=(2, 300, 9))
    found = nearest(Points(scale * a), Points(scale * b), 2)
    assert np.array_equal(found.rows, cdist(a, b).argsort()[:, :2])


def test_points_ever_further_apart_make_a_deep_tree():
    points = 1.2 ** np.arange(200.0).repeat(2)[:, None]
    assert not nearest_others(Points(points), 1).distances.any()
