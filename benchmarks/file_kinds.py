"""How often a file is rightly, or wrongly, called real rows, a table of counts, or of visits.

python benchmarks/file_kinds.py DATA_FOLDER [--draws 200]
"""

import argparse
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_least, at_most, finish
from joblib import Parallel, delayed

from mia_core.synthetic.question import ask
from mia_core.tables.people.content import key_by_content
from mia_core.tables.reading.read import read_table
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.mondrian import mondrian


def kind_of(members, release):
    tables = {"members": members, "synthetic": release}
    assessment = assess_release(tables, Reading(rows_are_people=True), quick=True)
    if any(finding.code == "table_of_counts" for finding in assessment.study.findings):
        return "counts"
    return "real rows" if assessment.extract(ask()) else "neither"


def one_draw(population, seed):
    """Return what each file was called. All have 3 to 6 columns, and numbers are put in bands."""
    rng = np.random.default_rng(seed)
    drawn = population.sample(2_000, random_state=rng, ignore_index=True)
    has_key = key_by_content(read_table(drawn, "members")) is not None
    drawn = drawn.sample(rng.integers(3, 7), axis=1, random_state=rng)
    coarse = drawn.apply(
        lambda c: (
            pd.qcut(c, 4, duplicates="drop").astype(str)
            if c.dtype.kind in "if" and c.nunique() > 9
            else c
        )
    )
    members, others = coarse[:1_000], coarse[1_000:][: rng.choice([200, 500, 1_000])]

    def in_classes(table):
        sizes = table.groupby(list(table), dropna=False).transform("size")
        kept = table[sizes >= 3]
        return kept.sample(frac=1, random_state=rng) if len(kept) >= 10 else table

    counts = members.groupby(list(members), dropna=False).size().reset_index(name="zq")
    files = {
        "other people": (drawn[:1_000], drawn[1_000:]),
        "other people, in bands": (members, others),
        "other people, without small classes": (members, in_classes(others)),
        "other people, with a made-up count": (
            members,
            others.assign(n=rng.poisson(3, len(others))),
        ),
        "the members, without small classes": (members, in_classes(members)),
        "a third of the members": (drawn[:1_000], drawn[:333]),
        "counts of the members": (members, counts),
    }
    if numbers := [name for name in drawn.select_dtypes("number") if drawn[name].nunique() > 9]:
        for whose, rows in (("the members", drawn[:1_000]), ("other people", drawn[1_000:])):
            release = mondrian(rows.dropna(subset=numbers), numbers, 5)
            files[f"{whose}, by Mondrian"] = drawn[:1_000], release
    found = {name: kind_of(*pair) for name, pair in files.items() if len(pair[1]) >= 10}
    return found | {"key": has_key}


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    populations = [
        pd.concat(
            pd.read_csv(arguments.data / name / f"{part}.csv") for part in ("members", "holdout")
        )
        for name in ("flchain", "adult", "nmes")
    ]
    jobs = (delayed(one_draw)(populations[seed % 3], seed) for seed in range(arguments.draws))
    found = pd.DataFrame(Parallel(-1)(jobs))
    at_most("flat tables in which a key is found", int(found.pop("key").sum()), 0)
    for name, kinds in found.items():
        print(f"     {name}: {kinds.value_counts().to_dict()}")
        if name.startswith("other"):
            at_most(f"{name}, false alarms", float((kinds.dropna() != "neither").mean()), 0.01)
    at_least(
        "counts recognised",
        float((found["counts of the members"].dropna() == "counts").mean()),
        0.95,
    )
    finish()
