"""A claimed epsilon, tested on one release and by rounds with canaries."""

import numpy as np
import pandas as pd
import pytest
from support.private import DOMAIN, laplace_histogram, on_domain
from support.samples import json_of, people, report

import mia_core

COHORT = on_domain(400, DOMAIN, 0)


def with_levels_of_the_data(members, seed):
    """Noise hides every count, but the list of levels is the members' own."""
    return on_domain(400, {name: cells.unique() for name, cells in members.items()}, seed)


def histogram(members, seed):
    return laplace_histogram(members, DOMAIN, 1, seed)


@pytest.mark.parametrize(("claimed", "is_refuted"), [(0.4, True), (4, False)])
def test_one_release_refutes_a_claim_that_is_too_small(claimed, is_refuted):
    members, holdout = on_domain(600, DOMAIN, 1), on_domain(600, DOMAIN, 2)
    release = laplace_histogram(members, DOMAIN, 4, 0)
    saved = report(members=members, holdout=holdout, synthetic=release, epsilon=claimed)
    found = saved["epsilon"]
    assert (found["claimed"], found["refuted"]) == (claimed, is_refuted)
    assert 0.4 < found["lower_bound"] <= 4
    assert ("epsilon_refuted" in [r["code"] for r in saved["verdict_reasons"]]) == is_refuted


def test_a_few_odd_outsiders_do_not_refute_a_release_of_strangers():
    holdout = people(300, 2)
    holdout.loc[::15, ["age", "weight"]] = np.c_[20 + np.r_[:20] % 5, 150 + np.r_[:20] / 3]
    saved = report(members=people(900, 1), holdout=holdout, synthetic=people(500, 3), epsilon=0.1)
    assert not saved["epsilon"]["refuted"]


def test_canaries_refute_levels_read_from_the_data_and_change_no_other_figure():
    asked = {"cohort": COHORT, "generator": with_levels_of_the_data, "rounds": 4}
    audit = mia_core.audit_generator(**asked, epsilon=1)
    plain, claimed = mia_core.audit_generator(**asked).to_dict(), audit.to_dict()
    assert plain["epsilon"] is None
    assert plain["verdict"] != "fail"
    assert claimed["epsilon"]["refuted"]
    assert claimed["verdict"] == "fail"
    assert claimed["attacks"] == plain["attacks"]


def test_canaries_do_not_refute_a_true_claim():
    saved = mia_core.audit_generator(cohort=COHORT, generator=histogram, rounds=4, epsilon=1)
    found = saved.to_dict()["epsilon"]
    assert found["canaries"] > 300
    assert found["lower_bound"] <= 1 < found["most_refutable"]


@pytest.mark.parametrize("claim", [{"epsilon": -1}, {"delta": 1e-5}, {"epsilon": np.nan}])
def test_a_claim_that_makes_no_sense_is_refused(claim):
    with pytest.raises(mia_core.InputError):
        mia_core.audit(members=COHORT, synthetic=COHORT, **claim)


def test_a_vendor_s_plan_keeps_the_claim_and_a_refused_round_is_counted(tmp_path):
    COHORT.to_csv(cohort := tmp_path / "cohort.csv", index=False)
    plan, back = tmp_path / "plan", tmp_path / "back"
    json_of("rounds", "plan", "--cohort", cohort, "--out", plan, "--rounds", 4, "--epsilon", 1)
    back.mkdir()
    *extracts, _refused = sorted((plan / "members").iterdir())
    for seed, path in enumerate(extracts):
        with_levels_of_the_data(pd.read_csv(path), seed).to_csv(back / path.name, index=False)
    saved = json_of("rounds", "judge", "--cohort", cohort, "--plan", plan, "--releases", back)
    assert (saved["verdict"], saved["epsilon"]["refuted"]) == ("fail", True)
    assert saved["epsilon"]["canary_rounds_missing"] == 1
