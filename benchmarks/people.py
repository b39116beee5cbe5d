"""People with several rows: power on real histories, and false alarms on splits that cannot leak.

python benchmarks/people.py DATA_FOLDER [--draws 200]
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_least, at_most, check, finish
from joblib import Parallel, delayed
from scipy import stats

import mia_core
from mia_core.synthetic.exact_tests import judge_release
from mia_core.tables.table import PARTS, Reading
from mia_core.workflows import assess_release

KEY = "patient_id"


def best_auc(result):
    return max(attack.auc for attack in result.attacks if not attack.uses_labels)


def power(data):
    for file in ("", "events.csv"):
        real = {part: data / "nafld" / part / file for part in PARTS[:2]}
        shifted, fresh = (
            mia_core.audit(**real, synthetic=data / "nafld" / name / file, person=KEY)
            for name in ("shifted", "fresh")
        )
        at_least(f"nafld/shifted/{file}, AUC", best_auc(shifted), 0.88)
        verdicts = shifted.verdict, fresh.verdict
        check(
            f"nafld/*/{file}, shifted and fresh",
            verdicts,
            verdicts == ("fail", "pass"),
            "fail, pass",
        )
    real = {part: data / "pbcseq" / f"{part}.csv" for part in PARTS[:2]}
    for name in ("noise", "cart", "copula"):
        result = mia_core.audit(**real, synthetic=data / "pbcseq" / f"{name}.csv", person=KEY)
        codes, auc = {f.code for f in result.findings}, best_auc(result)
        holds = "holdout_differs" not in codes and (name != "noise" or result.verdict == "fail")
        check(f"pbcseq/{name}", f"{result.verdict}, AUC {auc:.3f}", holds, "a valid test")


def null_draw(tables, sizes, has_key, seed):
    """Members, holdout and release are disjoint sets of people, and the release is renumbered."""
    everyone = np.random.default_rng(seed).permutation(next(iter(tables.values()))[KEY].unique())
    groups = np.split(everyone, np.cumsum(sizes))[:3]
    sides = {
        p: {n: t[t[KEY].isin(g)] for n, t in tables.items()}
        for p, g in zip(PARTS, groups, strict=True)
    }
    numbers = {key: f"N{number}" for number, key in enumerate(groups[2])}
    for name, table in sides["synthetic"].items():
        renumbered = table.assign(**{KEY: table[KEY].map(numbers)})
        sides["synthetic"][name] = renumbered if has_key else table.drop(columns=KEY)
    if len(tables) == 1:
        sides = {part: next(iter(side.values())) for part, side in sides.items()}
    assessment = assess_release(sides, Reading(person=KEY), seed=seed)
    judgement, rates = judge_release(assessment), assessment.views.rates(5).mia
    covers = {a.name: a.auc_interval[0] <= 0.5 <= a.auc_interval[1] for a in judgement.attacks}
    covers |= {f"rate, {name}": rates[name].interval[1] == 100 for name in ("raw", "normalised")}
    return judgement.p_value, judgement.verdict, covers


def null(data, draws):
    visits = {"": pd.concat(pd.read_csv(data / "pbcseq" / f"{p}.csv") for p in PARTS[:2])}
    folders = [data / "nafld" / name for name in ("members", "holdout", "fresh")]
    linked = {
        name: pd.concat(pd.read_csv(folder / f"{name}.csv", dtype={KEY: str}) for folder in folders)
        for name in ("patients", "events")
    }
    cases = {
        "pbcseq, keyed": (visits, (125, 62, 125), True),
        "pbcseq, no key": (visits, (125, 62, 125), False),
        "nafld, linked": (linked, (1800, 800, 1800), True),
    }
    for label, case in cases.items():
        results = Parallel(-1)(delayed(null_draw)(*case, seed) for seed in range(draws))
        alarms = sum(p_value < 0.05 for p_value, _, _ in results)
        at_most(f"{label}, p < 0.05 of {draws}", alarms, int(stats.binom.ppf(0.975, draws, 0.05)))
        covered = pd.DataFrame([covers for _, _, covers in results]).astype(float).mean()
        at_least(f"{label}, intervals that cover 0.5", covered.mean(), 0.93)
        print("    ", covered.round(3).to_dict())
        outcomes = Counter(verdict.outcome for _, verdict, _ in results)
        at_most(f"{label}, {dict(outcomes)}, fails", outcomes["fail"], 0.05 * draws)
        print("    ", dict(Counter(r.code for _, verdict, _ in results for r in verdict.reasons)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    power(arguments.data)
    null(arguments.data, arguments.draws)
    finish()
