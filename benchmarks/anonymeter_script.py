"""Anonymeter's three risks with their intervals, as JSON. Its draws are not all seeded.

python benchmarks/anonymeter_script.py MEMBERS HOLDOUT SYNTHETIC TARGETS PARTY_COLUMN...
"""

import json
import sys
import time

import pandas as pd
from anonymeter.evaluators import InferenceEvaluator, LinkabilityEvaluator, SinglingOutEvaluator

members, holdout, synthetic = map(pd.read_csv, sys.argv[1:4])
tables = {"ori": members, "control": holdout, "syn": synthetic[members.columns]}
targets, party = int(sys.argv[4]), sys.argv[5:]


def others(names):
    return [name for name in members.columns if name not in names]


def guess(secret, count):
    evaluator = InferenceEvaluator(
        **tables, aux_cols=others([secret]), secret=secret, n_attacks=count
    )
    return evaluator.evaluate(n_jobs=-1).risk()


# Compiles its search and starts its workers, which is not timed.
guess(members.columns[0], 10)
started = time.perf_counter()
halves = {"aux_cols": (party, others(party)), "n_neighbors": 10}
risks = {
    "singling_out": SinglingOutEvaluator(**tables, n_attacks=targets)
    .evaluate("multivariate")
    .risk(),
    "linkability": LinkabilityEvaluator(**tables, n_attacks=targets, **halves).evaluate(-1).risk(),
    "inference": max((guess(name, targets) for name in members.columns), key=lambda r: r.value),
}
figures = {name: [float(risk.value), *map(float, risk.ci)] for name, risk in risks.items()}
print(json.dumps(figures | {"seconds": time.perf_counter() - started}))
