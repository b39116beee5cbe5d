"""Singling out, linkability and inference: power, false alarms, cost, and Anonymeter beside them.

python benchmarks/criteria.py DATA_FOLDER [power] [null] [sensitive] [cost] [anonymeter]

`anonymeter` needs ANONYMETER_PYTHON: a Python that has it, as it pins an older NumPy.
Keep the machine idle for the last two.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from checks import at_least, at_most, check, finish
from joblib import Parallel, delayed
from registry import write_registry
from scipy import stats

from mia_core.base.policy import Policy
from mia_core.generators.avatars import Avatars
from mia_core.space.ranks import RankSpace
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.audit import audit_release
from mia_core.synthetic.criteria.evaluation import attempt_criterion, make_setting
from mia_core.synthetic.criteria.result import CRITERIA, judge_criteria
from mia_core.synthetic.question import ask
from mia_core.tables.table import Reading, stack
from mia_core.workflows import assess_release, load_study

DATA, DRAWS = Path(sys.argv[1]), 200
# What a simple prototype reaches, of 100. The releases without figures must not fail.
RELEASES = {
    ("aids/split0", "avatar"): (27, 33, 32),
    ("aids/split0", "synthpop"): (17, 6, 8),
    ("flchain", "avatar"): (22, 20, 22),
    ("flchain", "cart"): (19, 17, 9),
    ("aids/split0", "ctgan"): None,
    ("flchain", "copula"): None,
}


def files(folder, release=None):
    names = {"members": "members", "holdout": "holdout", "synthetic": release}
    return {part: DATA / folder / f"{name}.csv" for part, name in names.items() if name}


def criteria_of(study, seed=0, question=ask(), each=None):
    """With ``each``, so many members and as many outsiders are attacked."""
    candidates = Candidates(study.tables["members"], study.tables["holdout"], seed)
    release = study.tables["synthetic"]
    space = RankSpace(candidates.table, release.take(release.order))
    setting = make_setting(study, candidates, space, ())
    if each:
        groups = (np.flatnonzero(candidates.is_member == m)[:each] for m in (True, False))
        setting = replace(setting, targets=np.sort(np.concatenate(list(groups))))
    weighed = {n: attempt_criterion(n, setting, question).graded(candidates) for n in CRITERIA}
    return judge_criteria(weighed, Policy(), ())


def power():
    for case, least in RELEASES.items():
        for place, (name, found) in enumerate(criteria_of(load_study(files(*case)))):
            label = f"{case}, {name} ({found.verdict}, {found.members:.2f} and {found.holdout:.2f})"
            if least:
                at_least(label, 100 * found.excess, least[place] - 2)
            else:
                check(label, 100 * found.excess, found.verdict != "fail", "no fail")


def null_draw(study, holdout, seed, sensitive=(), members=400):
    """The release is other people or, every other draw, avatars of them."""
    everyone = stack(*study.tables.values())
    rows = np.random.default_rng(seed).permutation(len(everyone))
    inside, others, outside, _ = map(
        everyone.take, np.split(rows, np.cumsum([members] * 2 + [holdout]))
    )
    if seed % 2:
        others = Avatars(5, 5)(replace(study, tables={"members": others}), seed)
    tables = {"members": inside, "holdout": outside, "synthetic": others}
    question = ask(sensitive=sensitive)
    found = [each for _name, each in criteria_of(replace(study, tables=tables), seed, question)]
    return [*(each.p_value < 0.05 for each in found), any(each.verdict == "fail" for each in found)]


def null():
    allowed = stats.binom.ppf(0.95, DRAWS, 0.05)
    for folder in ("flchain", "adult", "nmes"):
        study = load_study(files(folder))
        for holdout in (100, 400):
            jobs = (delayed(null_draw)(study, holdout, seed) for seed in range(DRAWS))
            alarms = np.sum(Parallel(-1)(jobs), axis=0)
            for name, count in zip((*CRITERIA, "any fails"), alarms, strict=True):
                at_most(f"{folder}, holdout of {holdout}, {name}, of {DRAWS}", count, allowed)


def sensitive():
    """Naming columns adds attempts, and so a way to fail."""
    for folder in ("flchain", "adult", "nmes"):
        study = load_study(files(folder))
        named = list(study.tables["members"].columns)[:4]
        jobs = (delayed(null_draw)(study, 400, seed, named) for seed in range(DRAWS))
        failed = np.sum(Parallel(-1)(jobs), axis=0)[-1]
        at_most(
            f"{folder}, 4 named, any fails, of {DRAWS}", failed, stats.binom.ppf(0.95, DRAWS, 0.05)
        )


def cost():
    with tempfile.TemporaryDirectory() as folder:
        paths, started, steps = write_registry(Path(folder), 10_000), time.perf_counter(), []
        assessment = assess_release(paths, Reading())
        audit_release(
            assessment, 5, progress=lambda _done, step: steps.append((step, time.perf_counter()))
        )
        ended = time.perf_counter()
        first = next(moment for step, moment in steps if step.startswith("Testing"))
        # All that follows the first criterion is counted against them.
        at_most("10,000 rows, time added", (ended - first) / (first - started), 0.5)


def anonymeter(targets=500):
    script = Path(__file__).with_name("anonymeter_script.py")
    for case in (("aids/split0", "avatar"), ("aids/split0", "ctgan"), ("flchain", "copula")):
        paths = files(*case)
        columns = [column.name for column in load_study(paths).columns]
        party = tuple(columns[::2])
        criteria_of(load_study(paths), question=ask(party=party), each=10)
        started = time.perf_counter()
        ours = criteria_of(load_study(paths), question=ask(party=party), each=targets)
        seconds = time.perf_counter() - started
        command = [os.environ["ANONYMETER_PYTHON"], script, *paths.values(), str(targets), *party]
        theirs = json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))
        for name, found in ours:
            risk, low, high = theirs[name]
            print(f"     {case}, {name}: risk {found.risk:.2f} ({found.verdict}); ", end="")
            print(f"Anonymeter {risk:.2f} ({low:.2f} to {high:.2f})")
        label = f"{case}, {seconds:.1f} s against {theirs['seconds']:.0f} s, times as fast"
        at_least(label, theirs["seconds"] / seconds, 5)


if __name__ == "__main__":
    cases = {case.__name__: case for case in (power, null, sensitive, cost, anonymeter)}
    for name in sys.argv[2:] or cases:
        cases[name]()
    finish()
