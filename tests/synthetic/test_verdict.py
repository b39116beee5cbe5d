import json

import numpy as np
import pandas as pd
import pytest
from support import samples
from support.draws import draws
from support.samples import codes, flags, mia, noisy_copy, people, report, split_files, write_csvs

import mia_core
from mia_core.space.neighbours import nearest_distance
from mia_core.space.projection import Projection
from mia_core.workflows import load_study

MEMBERS, HOLDOUT, FRESH = people(900, 0), people(700, 1), people(900, 2)


def judged(release, holdout=HOLDOUT, members=MEMBERS, **limits):
    return samples.judged(members, holdout, release, limits)


def mixed_in(rows):
    return pd.concat([FRESH[len(rows) :], rows]).sample(frac=1, random_state=0)


def best(saved, key="auc"):
    return max(attack[key] for attack in saved["attacks"])


def test_an_independent_release_passes():
    assert judged(FRESH) == ("pass", [])


def test_three_percent_of_verbatim_copies_fail():
    outcome, reasons = judged(mixed_in(MEMBERS[:27]))
    assert outcome == "fail"
    assert {"members_copied", "too_many_copies"} <= set(reasons)


def test_ten_percent_of_slightly_noisy_copies_fail():
    copied = noisy_copy(MEMBERS[:90], 0, spread=0.3).assign(income=lambda f: f["income"] + 7)
    # A tenth is the very limit of the criteria, which would then fail or not by chance.
    found = judged(mixed_in(copied), max_excess=15)
    assert found == ("fail", ["too_many_exposed", "too_many_near_copies"])


def test_a_release_that_keeps_away_from_its_members_fails():
    pool = people(20_000, 3)
    tables = load_study({"members": MEMBERS, "synthetic": pool}).tables
    space = Projection(tables["members"])
    points = [space.project(tables[part], "all") for part in ("synthetic", "members")]
    apart = nearest_distance(*points)
    assert judged(pool[apart > np.quantile(apart, 0.75)]) == ("fail", ["protection_too_low"])


@pytest.mark.parametrize(
    ("holdout", "reason"),
    [
        (HOLDOUT.assign(age=HOLDOUT["age"] + 6), "holdout_differs"),
        (MEMBERS[:300], "rows_shared"),
        (HOLDOUT[:12], "holdout_small"),
    ],
    ids=["older", "taken from the members", "twelve rows"],
)
def test_an_invalid_test_is_inconclusive_unless_the_release_fails_without_it(holdout, reason):
    blurred = noisy_copy(MEMBERS, 0).assign(
        income=lambda f: f["income"] + 7.5, age=lambda f: f["age"] + 1
    )
    outcome, reasons = judged(FRESH, holdout)
    assert (outcome, reasons[0]) == ("inconclusive", reason)
    assert judged(blurred, holdout)[0] == judged(blurred, None)[0] == "fail"
    assert judged(mixed_in(MEMBERS[:45]), holdout) == ("fail", ["members_copied"])


def test_without_a_holdout_a_release_can_fail_but_cannot_pass():
    assert judged(FRESH, None) == ("inconclusive", ["no_holdout"])
    assert judged(noisy_copy(MEMBERS, 0), None)[1][:2] == ["too_many_twins", "members_disclosed"]
    assert judged(mixed_in(MEMBERS[:45]), None)[1][0] == "members_copied"


def test_a_modest_holdout_can_fail_but_cannot_pass():
    assert judged(noisy_copy(MEMBERS, 0), HOLDOUT[:60])[0] == "fail"
    outcome, reasons = judged(FRESH, HOLDOUT[:60])
    assert (outcome, reasons[0]) == ("inconclusive", "holdout_small")


def test_released_identifiers_fail_a_release_that_is_otherwise_safe():
    ids = [f"P-{number}" for number in range(1600)]
    tables = [
        t.assign(patient_id=i)
        for t, i in [(FRESH, ids[:900]), (HOLDOUT, ids[900:]), (MEMBERS, ids[:900])]
    ]
    assert judged(*tables) == ("fail", ["identifiers_released"])


def test_the_policy_decides():
    release = mixed_in(MEMBERS[:27])
    assert judged(release, max_copies=5, max_exposed=10) == ("pass", ["leak_within_limits"])
    assert judged(FRESH, min_protection=92)[0] == "inconclusive"
    with pytest.raises(mia_core.InputError, match="0 to 100"):
        judged(FRESH, max_exposed=float("nan"))


def test_coarse_rows_that_repeat_by_nature_are_no_copies():
    coarse = [t[["age", "sex", "region"]] for t in (FRESH, HOLDOUT, MEMBERS)]
    assert judged(*coarse) == ("pass", [])


def test_the_verdict_ignores_ncp_and_a_quick_audit_has_none():
    tables = {
        "members": MEMBERS[:200],
        "holdout": HOLDOUT[:150],
        "synthetic": noisy_copy(MEMBERS[:200], 0),
    }
    first, second = (report(**tables, ncp=ncp) for ncp in (1, "all"))
    assert (first["attacks"], first["verdict"]) == (second["attacks"], "fail")
    quick = report(**tables, quick=True)
    assert (quick["verdict"], quick["p_value"], quick["attacks"]) == (None, None, [])


@pytest.mark.drawn
@pytest.mark.parametrize(
    ("release", "least_auc", "verdict"),
    draws([("ctgan", 0.5, "pass"), ("synthpop", 0.92, "fail"), ("avatar", 0.77, "fail")], 2),
)
def test_real_releases(real_data, release, least_auc, verdict):
    saved = report(**split_files(real_data, "aids", "split1", release))
    assert (saved["verdict"], best(saved) > least_auc) == (verdict, True)


def test_flags_for_a_partial_attacker_a_pipeline_and_the_personal_list(tmp_path):
    members = MEMBERS[:300]
    release = FRESH[:300].assign(weight=members["weight"], income=members["income"])
    release = release.sample(frac=1, random_state=0)
    paths = write_csvs({"members": members, "holdout": HOLDOUT, "synthetic": release}, tmp_path)
    command = ["audit", *flags(paths), "--json", "-", "--strict"]
    full = mia(*command, "--exposed", tmp_path / "exposed.csv")
    saved, listed = json.loads(full.stdout), pd.read_csv(tmp_path / "exposed.csv")
    assert (full.exit_code, saved["verdict"]) == (1, "fail")
    assert {c["column"] for c in saved["exposure"]["columns"][:2]} == {"weight", "income"}
    assert len(listed) == pytest.approx(300 * best(saved, "tpr_at_1pct_fpr"), abs=3)
    rows = listed["PERSONAL DATA: row among the members"] - 1
    assert listed["weight"].tolist() == members["weight"][rows].tolist()

    # Near-copies, and a member's values found together, count whatever the attacker knows.
    partial = mia(*command, "--known", "Sex, age,region")
    assert [r["code"] for r in json.loads(partial.stdout)["verdict_reasons"]] == [
        "too_many_near_copies"
    ]
    partial = mia(*command, "--known", "Sex, age,region", "--max-copies", 100, "--max-exposed", 6)
    assert (partial.exit_code, json.loads(partial.stdout)["verdict"]) == (0, "pass")
    assert "partial_attacker" in codes(json.loads(partial.stdout))
    assert "no column “height”" in mia(*command, "--known", "height").stderr


def test_a_released_column_that_the_holdout_lacks_cannot_pass():
    members, holdout = people(900, 0), people(900, 1).drop(columns="weight")
    release = people(900, 2).assign(weight=members["weight"])
    saved = report(members=members, holdout=holdout, synthetic=release)
    assert saved["verdict"] == "inconclusive"
    assert saved["verdict_reasons"] == [
        {"code": "columns_untested", "values": {"columns": ["weight"]}}
    ]
    without = report(members=members, holdout=holdout, synthetic=release.drop(columns="weight"))
    assert without["verdict"] == "pass"


def survey(rows, seed):
    """Categories alone, so that most rows recur by chance."""
    answers = np.random.default_rng(seed).random((rows, 9)) < np.linspace(0.08, 0.3, 9)
    return pd.DataFrame(np.where(answers, "yes", "no")).add_prefix("q")


@pytest.mark.parametrize("times", [1, 3])
def test_a_copy_of_a_table_of_categories_fails_without_a_holdout(times):
    members = survey(600, 0)
    outcome, reasons = judged(pd.concat([members] * times), None, members)
    assert (outcome, reasons[-1]) == ("fail", "members_copied")
