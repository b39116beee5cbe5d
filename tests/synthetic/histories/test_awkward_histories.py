"""Shapes of real exports in which a person's rows are far from independent."""

import numpy as np
import pandas as pd
import pytest
from support.stays import KEY, assessed, verdict_of

from mia_core.synthetic.exact_tests import judge_release

START = pd.Timestamp("2015-01-01")


def three(population, size, seed=0):
    rng = np.random.default_rng(seed)
    return [
        population(rng, size).assign(**{KEY: lambda t, n=n: t[KEY] + n})
        for n in (10_000, 20_000, 50_000)
    ]


def mixed_in(members, fresh, people, change=lambda rows: rows):
    copied = members[members[KEY] < 10_000 + people]
    return pd.concat(
        [fresh[fresh[KEY] >= 50_000 + people], change(copied).assign(**{KEY: copied[KEY] + 40_000})]
    )


def days(rng, rows):
    return START + pd.to_timedelta(rng.integers(1500, size=rows), "D")


def repeated_traits(rng, size):
    traits = pd.DataFrame(rng.normal(100, 15, (size, 5)).round(1)).add_prefix("trait")
    rows = traits.loc[traits.index.repeat(3)].rename_axis(KEY).reset_index()
    return rows.assign(date=days(rng, len(rows)))


def diagnoses(rng, size):
    owners = np.repeat(np.arange(size), rng.integers(6, 11, size))
    return pd.DataFrame(
        {
            KEY: owners,
            "diagnosis": [f"K{n}" for n in rng.integers(150, size=len(owners))],
            "date": days(rng, len(owners)),
        }
    )


@pytest.mark.parametrize(("population", "people"), [(repeated_traits, 16), (diagnoses, 20)])
def test_a_few_people_copied_with_new_dates_fail(population, people):
    members, holdout, fresh = three(population, 600)
    rng = np.random.default_rng(1)
    release = mixed_in(members, fresh, people, lambda rows: rows.assign(date=days(rng, len(rows))))
    verdict = judge_release(assessed(release, members, holdout)).verdict
    found = {reason.code: reason.values for reason in verdict.reasons}
    assert (verdict.outcome, found["too_many_near_copies"]["members"]) == ("fail", people)


def test_people_who_are_alike_by_chance_are_no_copies_however_many_rows_they_have():
    def visits(rng, size):
        born = pd.Timestamp("1940-01-01") + pd.to_timedelta(rng.integers(9_000, size=size), "D")
        people = pd.DataFrame(
            {KEY: range(size), "born": born, "region": rng.choice(list("ABCD"), size)}
        )
        return people.merge(pd.DataFrame({"visit": range(1, 25)}), how="cross")

    for seed in range(8):
        members, _, fresh = three(visits, 300, seed)
        assert judge_release(assessed(fresh, members, None)).verdict.outcome == "inconclusive"
    copied = verdict_of(mixed_in(members, fresh, 300), members, None)
    assert copied == ("fail", ["alone_in_class", "members_copied"])


@pytest.mark.parametrize("timed", ["one released cell", "the real tables"])
def test_times_of_day_do_not_hide_the_intervals(timed):
    members, holdout, fresh = three(diagnoses, 150)
    release = mixed_in(
        members, fresh, 150, lambda rows: rows.assign(date=rows["date"] + pd.Timedelta(days=40))
    )
    if timed == "one released cell":
        release.iloc[0, -1] += pd.Timedelta(hours=9)
    else:
        rng = np.random.default_rng(0)
        for table in (members, holdout):
            table["date"] += pd.to_timedelta(rng.integers(480, 1080, len(table)), "min")
    attacks = {a.name: a.auc for a in judge_release(assessed(release, members, holdout)).attacks}
    assert attacks["fingerprints"] > 0.95


def test_the_order_of_rows_of_the_same_day_changes_no_summary():
    members, holdout, fresh = (
        t.assign(date=START + pd.to_timedelta(t.index % 2, "D")) for t in three(diagnoses, 100)
    )
    by_code = members.sort_values([KEY, "diagnosis"])
    first, second = (
        assessed(fresh, m, holdout).study.tables["members"] for m in (members, by_code)
    )
    np.testing.assert_equal(first.columns, second.columns)
