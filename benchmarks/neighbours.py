"""The compiled k-d tree beside SciPy's, on the searches that a large audit makes.

    python benchmarks/neighbours.py

Both are built anew for each search and use every core. Exits with 1 if ours is not worth keeping.
"""

import time

import numpy as np
from checks import at_least, check, finish
from scipy.spatial import KDTree

from mia_core.space.tree import Tree

AXES = 5


def timed(work):
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def compare(label, ours, theirs, least):
    (found, seconds), (expected, their_seconds) = timed(ours), timed(theirs)
    print(f"     {label}: {seconds:.2f} s, SciPy {their_seconds:.2f} s")
    check(f"{label}, same answers", "", np.allclose(found, expected), "equal")
    at_least(f"{label}, times as fast", their_seconds / seconds, least)


def scipy_tree(points):
    """As the product builds it for small tables."""
    return KDTree(points, leafsize=32, balanced_tree=False)


def nearest(label, points, queries, least):
    compare(
        label,
        lambda: Tree(points).nearest(Tree(queries), 1)[0][:, 0],
        lambda: scipy_tree(points).query(queries, workers=-1)[0],
        least,
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    points, queries = rng.normal(size=(2, 1_000_000, AXES))
    # The first calls compile.
    small = Tree(points[:100])
    small.nearest(small, 1), small.count(small, np.ones(100), 5)

    nearest("nearest, 1,000,000 points", points, queries, 1.5)
    piles = points[rng.integers(50, size=(2, 200_000))]
    nearest("nearest, 200,000 points in 50 piles", *piles, 1.5)
    points, queries, radii, cap = points[:200_000], queries[:200_000], np.full(200_000, 1.0), 100
    compare(
        "count up to 100, 200,000 points",
        lambda: Tree(points).count(Tree(queries), radii, cap),
        lambda: (
            scipy_tree(points)
            .query_ball_point(queries, radii, return_length=True, workers=-1)
            .clip(max=cap)
        ),
        5,
    )
    finish()
