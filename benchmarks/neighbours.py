"""The compiled k-d tree beside SciPy's and FAISS's exact search, on an audit's kinds of search.

    pip install faiss-cpu
    python benchmarks/neighbours.py

Each is built anew for each search and uses every core. Exits with 1 if ours is not worth keeping.
"""

import tempfile
import time
from pathlib import Path

import faiss
import numpy as np
from checks import at_least, check, finish
from registry import write_registry
from scipy.spatial import KDTree

from mia_core.demo.warm_up import warm_up
from mia_core.space.neighbours import count_within, nearest
from mia_core.space.points import Points
from mia_core.synthetic.assessment import Assessment
from mia_core.workflows import load_study


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def compare(label, ours, theirs, least):
    (found, seconds), (expected, their_seconds) = timed(ours), timed(theirs)
    print(f"     {label}: {seconds:.2f} s against {their_seconds:.2f} s")
    check(f"{label}, same answers", "", np.allclose(found, expected), "equal")
    at_least(f"{label}, times as fast", their_seconds / seconds, least)


def by_scipy(queries, points, k):
    tree = KDTree(points, leafsize=32, balanced_tree=False)
    return tree.query(queries, np.arange(1, k + 1), workers=-1)[0]


def by_faiss(queries, points, k):
    """Its float32 shortlist, with two to spare, is measured again in float64."""
    rows = faiss.knn(queries.astype(np.float32), points.astype(np.float32), k + 2)[1]
    squares = [((queries - points[column]) ** 2).sum(axis=1) for column in rows.T]
    return np.sqrt(np.sort(np.transpose(squares))[:, :k])


def search(label, queries, points, k, rival, least=1):
    compare(
        f"{label}, k = {k}, {rival.__name__}",
        lambda: nearest(Points(queries), Points(points), k).distances,
        lambda: rival(queries, points, k),
        least,
    )


def spaces(rows):
    with tempfile.TemporaryDirectory() as folder:
        knowledge = Assessment(load_study(write_registry(Path(folder), rows))).full_knowledge
    for name, (real, released) in {
        "ranks": knowledge.ranked_points(),
        "whitened": knowledge.whitened_points(),
    }.items():
        yield f"{name}, {rows:,}", real.coordinates[knowledge.scored], released.coordinates


if __name__ == "__main__":
    warm_up()
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(2, 1_000_000, 5))
    search("1,000,000 points", queries, points, 1, by_scipy, 1.5)
    search(
        "200,000 points in 50 piles", *points[rng.integers(50, size=(2, 200_000))], 1, by_scipy, 1.5
    )
    points, queries, radii, cap = points[:200_000], queries[:200_000], np.full(200_000, 1.0), 100
    compare(
        "count up to 100, 200,000 points",
        lambda: count_within(Points(queries), radii, Points(points), cap),
        lambda: (
            KDTree(points)
            .query_ball_point(queries, radii, return_length=True, workers=-1)
            .clip(max=cap)
        ),
        5,
    )
    for rows in (10_000, 300_000):
        for space in spaces(rows):
            for k in (5, 40):
                search(*space, k, by_faiss)
    finish()
