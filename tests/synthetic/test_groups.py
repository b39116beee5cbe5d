"""A group that is recognised fails the release, and no count gives away a handful of people."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from support.samples import judged, noisy_copy, people, report

from mia_core.evidence.shareable.disclosure import Disclosure


def with_disease(frame, sick):
    return frame.assign(disease=np.where(np.arange(len(frame)) < sick, "rare", "no"))


MEMBERS, HOLDOUT, FRESH = (with_disease(people(1500, seed), 30) for seed in range(3))


def exposing(rows):
    near = noisy_copy(rows, 0, 0.05).assign(income=rows["income"] + 0.5)
    return pd.concat([FRESH, near]).sample(frac=1, random_state=0, ignore_index=True)


def test_an_exposed_group_fails_a_release_that_is_within_limits_overall():
    saved = report(members=MEMBERS, holdout=HOLDOUT, synthetic=exposing(MEMBERS[:30]))
    reason, copied = saved["verdict_reasons"]
    assert (saved["verdict"], reason["code"]) == ("fail", "group_exposed")
    assert copied["code"] == "too_many_near_copies"
    assert max(attack["tpr_at_1pct_fpr"] for attack in saved["attacks"]) < 0.05
    named = [(g["column"], g["level"], g["members"]) for g in saved["exposure"]["groups"]]
    assert (
        named
        == [("disease", "rare", 30)]
        == [tuple(map(reason["values"].get, ("column", "level", "members")))]
    )


def test_removing_the_column_that_names_the_group_does_not_help():
    release = exposing(MEMBERS[:30]).drop(columns="disease")
    assert judged(MEMBERS, HOLDOUT, release, {"max_copies": 5}) == ("fail", ["group_exposed"])
    assert judged(MEMBERS, HOLDOUT, release, {"max_copies": 5, "max_exposed": 100})[0] == "pass"


def test_a_group_with_hardly_any_outsiders_bars_a_pass():
    holdout, members = with_disease(HOLDOUT, 1), with_disease(MEMBERS, 12)
    release = exposing(members[:12]).drop(columns="disease")
    assert judged(members, holdout, release) == ("fail", ["members_disclosed"])
    allowed = {"max_copies": 5}
    assert judged(members, holdout, release, allowed) == ("inconclusive", ["group_unconfirmed"])


def test_no_group_is_named_without_a_leak():
    exposure = report(members=MEMBERS, holdout=HOLDOUT, synthetic=FRESH)["exposure"]
    assert exposure["groups"] == exposure["by_profile"] == []


def test_a_level_of_a_few_people_is_never_named():
    members = MEMBERS.copy()
    members.loc[:5, "region"] = "tiny island"
    copied = members[members["region"].isin(["west", "tiny island"])]
    saved = report(members=members, holdout=HOLDOUT, synthetic=pd.concat([FRESH, copied]))
    assert saved["exposure"]["groups"][0]["level"] == "west"
    assert "tiny island" not in json.dumps(saved)


@pytest.mark.parametrize("seed", range(10))
def test_no_subtraction_of_published_counts_leaves_under_ten_people(seed):
    rng = np.random.default_rng(seed)
    levels = rng.choice(5, 200, p=[0.4, 0.3, 0.15, 0.12, 0.03])
    is_recognised = rng.random(200) < rng.uniform(0.1, 0.9, 5)[levels]
    disclosure, everyone = Disclosure(is_recognised), np.ones(200, dtype=int)
    sized, counted = [everyone], [everyone]
    for group in (levels == 0, levels <= 1, levels == 2, levels == 3, np.isin(levels, (1, 4))):
        if disclosure.publish_size(group):
            sized.append(group)
            counted += [group] * disclosure.publish_recognised(group)
    assert 1 < len(sized) < 6
    for groups, among in ((sized, everyone), (counted, is_recognised), (counted, ~is_recognised)):
        for signs in product((-1, 0, 1), repeat=len(groups)):
            left = sum(sign * group for sign, group in zip(signs, groups, strict=True))
            assert not (set(left) <= {0, 1} and 0 < (left * among).sum() < 10)
