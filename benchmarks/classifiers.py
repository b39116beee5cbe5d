"""Audits of models on the AIDS trial, and the false alarms of the test on groups.

python benchmarks/classifiers.py DATA_FOLDER [recipes] [repeats] [regression] [null]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_least, at_most, check, finish
from joblib import Parallel, delayed, parallel_config
from scipy import stats
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import mia_core

TARGET = "cens"
SEEDS = range(5)
DRAWS = 200


def halves(folder, seed):
    trial = pd.read_csv(Path(folder) / "aids" / "whole" / "members.csv", sep=";")
    trial = trial.drop(columns=["pidnum", "days", "cd496"]).sample(frac=1, random_state=seed)
    return {"members": trial.iloc[::2], "holdout": trial.iloc[1::2]}


def measure(folder, recipe):
    results = [
        mia_core.audit_classifier(**halves(folder, seed), target=TARGET, model=recipe, seed=seed)
        for seed in SEEDS
    ]
    rows = [(a.name, a.auc, a.tpr_at_1pct_fpr) for result in results for a in result.attacks]
    means = pd.DataFrame(rows, columns=["attack", "auc", "tpr"]).groupby("attack").mean()
    verdicts = [result.verdict for result in results]
    print(f"\n{recipe}: {verdicts}\n{means.round(3)}", flush=True)
    return means, verdicts


def recipes(folder):
    forest, verdicts = measure(folder, "forest")
    at_least("LiRA AUC", forest.auc["lira"], 0.95)
    at_least("LiRA TPR at 1% FPR", forest.tpr["lira"], 0.45)
    at_least("failed audits", verdicts.count("fail"), len(SEEDS))
    mlp, _ = measure(folder, "mlp")
    at_least("RMIA AUC", mlp.auc["rmia"], 0.68)
    check("loss AUC", mlp.auc["loss"], abs(mlp.auc["loss"] - 0.6) <= 0.04, "0.56 to 0.64")
    measure(folder, "logistic")


def show(label, result, fails):
    figures = {attack.name: round(attack.auc, 3) for attack in result.attacks}
    holds = (result.verdict == "fail") == fails
    check(f"{label}, {figures}", result.verdict, holds, "fail" if fails else "no fail")


def repeats(folder):
    tables, options = halves(folder, 0), {"target": TARGET, "shadows": 16}
    members = pd.concat([tables["members"], tables["members"][:300]])
    result = mia_core.audit_classifier(
        **tables | {"members": members}, **options, defences=[{"dedupe": 1}]
    )
    show("300 members repeated", result, fails=True)
    alone = mia_core.audit_classifier(**tables, **options)
    [trial], wanted = result.defences, max(a.tpr_at_1pct_fpr for a in alone.attacks)
    label = f"recognised: {trial.before.tpr_at_1pct_fpr:.3f}, then without {trial.removed} rows"
    check(label, trial.after.tpr_at_1pct_fpr, trial.after.tpr_at_1pct_fpr == wanted, wanted)


def regression(folder):
    tables = halves(folder, 0)
    members, pool = tables["members"], pd.concat(tables.values())
    for leaf in (1, 100):
        forest = RandomForestRegressor(50, min_samples_leaf=leaf, random_state=0)
        forest.fit(members.drop(columns="cd420"), members["cd420"])
        result = mia_core.audit_classifier(**tables, target="cd420", model=forest, shadows=16)
        show(f"regression of cd420, leaves of {leaf}", result, fails=leaf == 1)
        # The same task, as whether the count is above its median.
        labels, features = (pool["cd420"] > pool["cd420"].median()), pool.drop(columns="cd420")
        is_member = np.arange(len(pool)) < len(members)
        twin = RandomForestClassifier(50, min_samples_leaf=leaf, random_state=0)
        found = twin.fit(features[is_member], labels[is_member]).predict_proba(features)
        table = pd.DataFrame(found, columns=["p_0", "p_1"])
        result = mia_core.audit_scores(table.assign(member=is_member, label=labels.to_numpy()))
        show(f"its twin's probabilities, leaves of {leaf}", result, fails=leaf == 1)


def null_draw(table, target, seed):
    """The model is trained on a third of the people, and audited on the other two."""
    rows = table.sample(frac=1, random_state=seed)
    trained, members, holdout = (rows[start::3] for start in range(3))
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=300))
    model.fit(trained.drop(columns=target), trained[target])
    if seed % 2:
        members = pd.concat([members, members[:200]])
    with parallel_config(backend="sequential"):
        result = mia_core.audit_classifier(
            members=members, holdout=holdout, target=target, model=FrozenEstimator(model), shadows=2
        )
    return result.p_value < 0.05, result.verdict, [reason.code for reason in result.verdict_reasons]


def null(folder):
    """Half of the draws repeat 200 members."""
    adult = pd.read_csv(Path(folder) / "adult" / "members.csv", sep=None, engine="python")
    coded = adult.apply(lambda c: c if c.dtype.kind in "if" else pd.factorize(c)[0])
    aids, allowed = pd.concat(halves(folder, 0).values()), stats.binom.ppf(0.95, DRAWS, 0.05)
    for name, table, target in (("aids", aids, TARGET), ("adult", coded, coded.columns[-1])):
        draws = Parallel(-1)(delayed(null_draw)(table, target, seed) for seed in range(DRAWS))
        detected, verdicts, reasons = zip(*draws, strict=True)
        print(f"     {name}: {Counter(verdicts)}, {Counter(r for each in reasons for r in each)}")
        at_most(f"{name}, p < 0.05, of {DRAWS}", sum(detected), allowed)
        at_most(f"{name}, fails, of {DRAWS}", verdicts.count("fail"), 0.02 * DRAWS)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (recipes, repeats, regression, null)}
    for name in sys.argv[2:] or cases:
        cases[name](sys.argv[1])
    finish()
