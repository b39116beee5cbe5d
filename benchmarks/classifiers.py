"""The audit of three recipes on the AIDS trial: the mean over five random halves.

python benchmarks/classifiers.py DATA_FOLDER
"""

import sys
from pathlib import Path

import pandas as pd
from checks import at_least, check, finish

import mia_core

TARGET = "cens"
SEEDS = range(5)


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


if __name__ == "__main__":
    forest, verdicts = measure(sys.argv[1], "forest")
    at_least("LiRA AUC", forest.auc["lira"], 0.95)
    at_least("LiRA TPR at 1% FPR", forest.tpr["lira"], 0.45)
    at_least("failed audits", verdicts.count("fail"), len(SEEDS))
    mlp, _ = measure(sys.argv[1], "mlp")
    at_least("RMIA AUC", mlp.auc["rmia"], 0.68)
    check("loss AUC", mlp.auc["loss"], abs(mlp.auc["loss"] - 0.6) <= 0.04, "0.56 to 0.64")
    measure(sys.argv[1], "logistic")
    finish()
