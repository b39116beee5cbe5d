"""Releases judged together: against their concatenation, and when none can leak.

python benchmarks/together.py DATA_FOLDER [--draws 200]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_most, check, finish
from joblib import Parallel, delayed
from league_generators import cart, noise

import mia_core

TABLES = "flchain", "adult", "nmes"


def read(data, name):
    return {part: pd.read_csv(data / name / f"{part}.csv") for part in ("members", "holdout")}


def audit(real, first, *others):
    return mia_core.audit(**real, synthetic=first, also_released=others).to_dict()


def best_auc(saved):
    return max(attack["auc"] for attack in saved["attacks"])


def five_blurred_carts(real, leaf):
    rng = np.random.default_rng(leaf)
    releases = [noise(cart(real["members"], rng, leaf), rng, 0.1) for _ in range(5)]
    found = audit(real, releases[0]), audit(real, *releases), audit(real, pd.concat(releases))
    return [(best_auc(saved), saved["verdict"]) for saved in found]


def strangers(population, seed):
    """Return the verdict on two to five releases of other people. Some lack a column."""
    rng = np.random.default_rng(seed)
    rows = population.sample(frac=1, random_state=rng, ignore_index=True)
    releases = [rows[1_000:].sample(400, random_state=rng) for _ in range(2 + seed % 4)]
    releases = [each.drop(columns=rng.choice(each.columns, rng.integers(2))) for each in releases]
    saved = audit({"members": rows[:500], "holdout": rows[500:1_000]}, *releases)
    if saved["verdict"] == "fail":
        print(f"     draw {seed} fails: {saved['verdict_reasons'][0]}", flush=True)
    return saved["verdict"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    real = {name: read(arguments.data, name) for name in TABLES}
    settings = [(name, leaf) for name in ("flchain", "nmes") for leaf in (5, 20)]
    jobs = (delayed(five_blurred_carts)(real[name], leaf) for name, leaf in settings)
    for setting, (one, together, joined) in zip(settings, Parallel(-1)(jobs), strict=True):
        print(f"     {setting}: one {one}, together {together}, concatenated {joined}")
        at_most(f"{setting}, AUC lost against the concatenation", joined[0] - together[0], 0)
        is_as_severe = together[1] == "fail" or joined[1] != "fail"
        check(f"{setting}, verdict", together[1], is_as_severe, "a fail if the concatenation fails")
    populations = [pd.concat(tables.values()) for tables in real.values()]
    jobs = (delayed(strangers)(populations[seed % 3], seed) for seed in range(arguments.draws))
    verdicts = pd.Series(Parallel(-1)(jobs))
    print(f"     {verdicts.value_counts().to_dict()}")
    at_most("leak-free sets that fail", float((verdicts == "fail").mean()), 0.05)
    finish()
