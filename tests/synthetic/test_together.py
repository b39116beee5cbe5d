"""Several releases of the same people, and a second cut of their cohort."""

import numpy as np
import pandas as pd
import pytest
from support.samples import codes, flags, mia, noisy_copy, people, report, write_csvs

import mia_core
from mia_core.synthetic.controls import playing
from mia_core.synthetic.controls.result import LookAlikes

MEMBERS, HOLDOUT = people(500, 0), people(500, 1)
REAL = {"members": MEMBERS, "holdout": HOLDOUT}


def aucs(saved):
    return {attack["name"]: attack["auc"] for attack in saved["attacks"]}


def test_releases_together_are_attacked_as_well_as_their_concatenation():
    first, *others = releases = [
        noisy_copy(MEMBERS, seed).sample(150, random_state=seed) for seed in range(3)
    ]
    together = report(**REAL, synthetic=first, also_released=others)
    joined = report(**REAL, synthetic=pd.concat(releases))
    assert aucs(together).items() > aucs(joined).items()
    assert len(together["releases"]) == 3


def test_the_whole_is_never_safer_than_a_part_whatever_the_columns_and_order():
    safe, leaky = people(500, 2), MEMBERS.sample(frac=1, random_state=0).iloc[:, 1:]
    for first, other in ((safe, leaky), (leaky, safe)):
        together = report(**REAL, synthetic=first, also_released=[other])
        assert together["verdict"] == "fail"
        assert max(aucs(together).values()) >= max(aucs(report(**REAL, synthetic=leaky)).values())


def test_strangers_do_not_fail_together():
    saved = report(**REAL, synthetic=people(500, 2), also_released=[people(500, 3).iloc[:, 1:]])
    assert saved["verdict"] != "fail"
    assert "judged_together" in codes(saved)


@pytest.mark.parametrize("unlucky", [0, 1])
def test_a_narrow_fail_among_several_only_bars_a_pass(real_data, unlucky):
    """These strangers fail alone by chance: 55% of members and 44% of outsiders are linked."""
    rng = np.random.default_rng(37)
    rows = pd.concat(pd.read_csv(real_data / "adult" / f"{part}.csv") for part in REAL)
    rows = rows.sample(frac=1, random_state=rng, ignore_index=True)
    releases = [rows[1_000:].sample(400, random_state=rng) for _ in range(3)]
    first, *others = [r.drop(columns=rng.choice(r.columns, rng.integers(2))) for r in releases]
    others.insert(unlucky, first)
    real = {"members": rows[:500], "holdout": rows[500:1_000]}
    saved = report(**real, synthetic=others[0], also_released=others[1:])
    assert saved["releases"][unlucky]["appraisal"]["verdict"] == "fail"
    assert saved["verdict"] == "inconclusive"
    assert "fail_unconfirmed" in {reason["code"] for reason in saved["verdict_reasons"]}


def test_a_weak_doubt_about_one_release_does_not_void_what_all_show(monkeypatch):
    monkeypatch.setattr(playing, "count_look_alikes", lambda *_: LookAlikes(5, 0, 0.04))
    # The checks would prove these near-copies on the members alone.
    monkeypatch.setattr("mia_core.synthetic.checks.registry.CHECKS", [])
    few = pd.concat([MEMBERS[:14].assign(income=lambda f: f["income"] + 1), people(486, 2)])
    few = few.sample(frac=1, random_state=0)
    assert "holdout_differs" in codes(report(**REAL, synthetic=few))
    alike = report(**REAL, synthetic=few, also_released=[people(500, 3)])
    assert alike["verdict"] == "inconclusive"
    together = report(**REAL, synthetic=few, also_released=[noisy_copy(MEMBERS, 0)])
    assert "protection_too_low" in {reason["code"] for reason in together["verdict_reasons"]}


def test_a_release_that_saw_the_holdout_voids_the_joint_test():
    earlier = pd.concat([MEMBERS[:100], HOLDOUT]).pipe(noisy_copy, 0, 0.1)
    saved = report(**REAL, synthetic=people(500, 2), also_released=[earlier])
    assert saved["verdict"] == report(**REAL, synthetic=earlier)["verdict"] != "pass"
    assert "release_voids" in codes(saved)


def test_a_joint_report_opens_and_is_verified(tmp_path):
    paths = write_csvs(REAL | {"synthetic": people(500, 2)}, tmp_path)
    people(500, 3).to_csv(other := tmp_path / "other.csv", index=False)
    given, saved = [*flags(paths), "--also-released", other], tmp_path / "report.json"
    pdf = tmp_path / "report.pdf"
    assert "other.csv" in mia("audit", *given, "--epsilon", 1, "--json", saved, "--pdf", pdf).stdout
    assert mia("verify", saved, *given).exit_code == 0
    assert mia("verify", saved, *flags(paths)).exit_code != 0


def test_a_harmless_release_does_not_hide_what_others_add_up_to():
    leaky = [
        pd.concat([MEMBERS[n::250], people(298, 50 + n)]).sample(frac=1, random_state=n)
        for n in range(4)
    ]
    narrow = people(1_300, 9)[["age", "sex", "region"]]
    assert report(**REAL, synthetic=narrow, also_released=leaky)["verdict"] == "fail"


def test_releases_are_not_judged_together_without_a_holdout():
    with pytest.raises(mia_core.InputError, match="takes a holdout"):
        mia_core.audit(members=MEMBERS, synthetic=people(99, 2), also_released=[people(99, 3)])


def cut(cohort, folder, *options):
    paths = [folder / f"{name}.csv" for name in ("cohort", "members", "holdout")]
    cohort.to_csv(paths[0], index=False)
    result = mia("split", paths[0], "--members", paths[1], "--holdout", paths[2], *options)
    return result, *(pd.read_csv(path) if path.exists() else None for path in paths[1:])


@pytest.mark.parametrize("by", ["key", "row"])
@pytest.mark.parametrize(("earlier", "held_out"), [(500, 300), (900, 100)])
def test_previous_members_stay_members(tmp_path, by, earlier, held_out):
    cohort = people(1_000, 0)
    previous = cohort.sample(earlier, random_state=0)
    if by == "key":
        previous = previous.assign(patient_id=7 * previous.index + 100, age=previous["age"] - 1)
        cohort = cohort.assign(patient_id=7 * cohort.index + 100)
    previous.to_csv(tmp_path / "previous.csv", index=False)
    result, _members, holdout = cut(
        cohort, tmp_path, "--previous-members", tmp_path / "previous.csv"
    )
    assert len(holdout) == held_out
    assert holdout.merge(cohort.loc[previous.index]).empty
    assert ("new to every release" in " ".join(result.stdout.split())) == (held_out < 300)


@pytest.mark.parametrize("change", ["numbered anew", "a blank key", "dates saved otherwise"])
def test_previous_members_are_found_in_a_changed_export(tmp_path, change):
    cohort = people(400, 0).assign(seen=pd.date_range("2020-01-01", periods=400))
    previous = cohort[:200]
    if change == "numbered anew":
        cohort = cohort.sample(frac=1, random_state=0).assign(patient_id=range(1, 401))
        previous = previous.assign(patient_id=range(1, 201))
    elif change == "a blank key":
        cohort["patient_id"] = [f"P{7 * n + 1_000}" for n in range(400)]
        previous = cohort[:200].assign(age=lambda table: table["age"] - 1)
        cohort.loc[[0, 399], "patient_id"] = None
    else:
        previous = previous.assign(seen=previous["seen"].dt.strftime("%d/%m/%Y"))
    previous.to_csv(path := tmp_path / "previous.csv", index=False)
    _result, _members, holdout = cut(cohort, tmp_path, "--previous-members", path)
    assert len(holdout) == 120
    assert pd.to_datetime(holdout["seen"]).min() >= cohort.loc[200, "seen"]


def test_a_cut_is_refused_when_everyone_was_a_member(tmp_path):
    MEMBERS.to_csv(tmp_path / "previous.csv", index=False)
    result, members, _holdout = cut(
        MEMBERS, tmp_path, "--previous-members", tmp_path / "previous.csv"
    )
    assert members is None
    assert "rounds" in result.stderr
