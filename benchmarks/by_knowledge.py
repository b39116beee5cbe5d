"""Members recognised against the facts known: on the AIDS avatars, and where nothing can leak.

python benchmarks/by_knowledge.py DATA_FOLDER [--draws 100]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_least, at_most, finish
from controls import assessed, thirds
from joblib import Parallel, delayed

from mia_core.report.release.knowledge import is_beyond_chance
from mia_core.synthetic.explanations.by_knowledge import measure_by_knowledge

# In percent, on the first split, for so many columns in an order that was picked by hand.
BY_HAND = {3: 2, 6: 5, 8: 14, 12: 35, 26: 48}


def curve(folder):
    tables = [folder / f"{name}.csv" for name in ("members", "holdout", "avatar")]
    points = measure_by_knowledge(assessed(tables, 0))
    return {len(point.columns): 100 * point.tpr_at_1pct_fpr for point in points}


def leak_free(population, seed):
    """The release is a third set of real people."""
    return measure_by_knowledge(assessed(thirds(population, np.random.default_rng(seed)), seed))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=100)
    arguments = parser.parse_args()

    splits = sorted((arguments.data / "aids").glob("split*"))
    curves = pd.DataFrame(Parallel(-1)(delayed(curve)(folder) for folder in splits))
    print(curves.round(1), curves.mean().round(1), sep="\n")
    for count, least in BY_HAND.items():
        at_least(f"AIDS avatars, {count} columns, %", round(curves[count][0]), least)

    parts = (arguments.data / "flchain" / f"{part}.csv" for part in ("members", "holdout"))
    population = pd.concat(map(pd.read_csv, parts))
    draws = Parallel(-1)(delayed(leak_free)(population, seed) for seed in range(arguments.draws))
    for points in zip(*draws, strict=True):
        name = f"no leak, {len(points[0].columns)} columns"
        rate = 100 * np.mean([point.tpr_at_1pct_fpr for point in points])
        print(f"     {name}: {rate:.2f}%, AUC {np.mean([point.auc for point in points]):.3f}")
        above = np.mean([point.tpr_at_1pct_fpr_interval[0] > 0.01 for point in points])
        at_most(f"{name}, intervals above chance", float(above), 0.05)
    claimed = np.mean([any(map(is_beyond_chance, points)) for points in draws])
    at_most("no leak, draws in which some facts are called enough", float(claimed), 0.05)
    finish()
