"""How often a claimed epsilon is refuted, rightly or wrongly.

python benchmarks/epsilon.py histogram [--runs 200]
python benchmarks/epsilon.py datasynthesizer|mst --data DATA_FOLDER --python ITS_OWN_PYTHON
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import private_script
from checks import at_least, at_most, check, finish
from joblib import Parallel, delayed

import mia_core

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.private import DOMAIN, laplace_histogram, on_domain


def bound_of_histogram(epsilon, seed):
    members, holdout = (on_domain(600, DOMAIN, [seed, side]) for side in (0, 1))
    release = laplace_histogram(members, DOMAIN, epsilon, seed)
    audit = mia_core.audit(members=members, holdout=holdout, synthetic=release, epsilon=epsilon)
    # A holdout that is not accepted leaves the claim untested.
    return (audit.to_dict()["epsilon"] or {}).get("lower_bound") or 0.0


def histogram(runs):
    bounds = np.array(Parallel(-1)(delayed(bound_of_histogram)(4, seed) for seed in range(runs)))
    print(f"     median bound {np.median(bounds):.2f}")
    at_most("refuted at its true epsilon of 4", float(np.mean(bounds > 4)), 0.05)
    at_least("refuted when it claims 0.4", float(np.mean(bounds > 0.4)), 0.5)


def library(name, data, python):
    parts = (pd.read_csv(data / "nmes" / f"{part}.csv") for part in ("members", "holdout"))
    command = f"{python} {private_script.__file__} {name} {{members}} {{output}} {{seed}}"
    with tempfile.TemporaryDirectory() as folder:
        cohort, saved = Path(folder, "cohort.csv"), Path(folder, "report.json")
        pd.concat(parts)[list(private_script.DOMAIN)].to_csv(cohort, index=False)
        options = ["--cohort", cohort, "--command", command, "--json", saved, "--rounds", "4"]
        claim = ["--epsilon", "1", "--delta", "1e-5" if name == "mst" else "0"]
        mia = Path(sys.executable).with_name("mia")
        subprocess.run([mia, "rounds", "run", *options, *claim, "--restart"], check=False)
        found = json.loads(saved.read_text())["epsilon"]
    is_false = name == "datasynthesizer"
    check(name, found, found["refuted"] == is_false, "refuted" if is_false else "not refuted")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("generator", choices=["histogram", "datasynthesizer", "mst"])
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--python")
    arguments = parser.parse_args()
    if arguments.generator == "histogram":
        histogram(arguments.runs)
    else:
        library(arguments.generator, arguments.data, arguments.python)
    finish()
