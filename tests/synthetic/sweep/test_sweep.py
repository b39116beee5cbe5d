import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from samples import codes, flags, mia, noisy_copy, people, report, split_files, typed, write_csvs
from scipy.spatial.distance import euclidean

from mia_core.api import load_study
from mia_core.base.policy import Policy
from mia_core.evidence.attack import weigh_attack
from mia_core.evidence.difference import Contender, compare_attacks, holm
from mia_core.synthetic.metrics.usefulness import measure_usefulness
from mia_core.synthetic.sweep.sweeper import Sweeper, SweepSettings

REAL = {"members": people(300, 0), "holdout": people(300, 1)}
LENIENT = Policy(min_protection=45, max_exposed=100, max_copies=100)


@pytest.fixture
def paths(tmp_path):
    return write_csvs(REAL, tmp_path)


def saved(*command):
    result = mia(*command, "--json", "-")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_on_the_aids_trial_protection_rises_with_k_and_usefulness_falls(real_data):
    ours, vendors = [], []
    for split in range(5):
        files = split_files(real_data, "aids", f"split{split}", "avatar")
        vendors.append([rate["protection"] for rate in report(**files, quick=True)["mia"].values()])
        del files["synthetic"]
        points = saved("sweep", *flags(files), "--k", "3,20,100", "--repeats", 1, "--quick")[
            "points"
        ]
        ours.append(
            [[p[key]["mean"] for key in ("raw", "normalised", "usefulness")] for p in points]
        )
    assert (np.sign(np.diff(ours, axis=1)) == [1, 1, -1]).all()
    assert np.abs(np.mean(ours, axis=0)[1, :2] - np.mean(vendors, axis=0)).max() < 4


def test_a_point_of_the_sweep_equals_generating_and_auditing_apart(paths, tmp_path):
    point = saved("sweep", *flags(paths), "--k", "5,40", "--repeats", 1)["points"][0]["repeats"][0]
    mia(
        "generate",
        "--members",
        paths["members"],
        "--k",
        5,
        "--keep-order",
        "--out",
        tmp_path / "a.csv",
    )
    alone = report(**paths, synthetic=tmp_path / "a.csv")
    assert [point[key] for key in ("mia", "hidden_rate", "p_value")] == [
        alone[key] for key in ("mia", "hidden_rate", "p_value")
    ]


def test_recommends_the_smallest_k_that_passes_and_confirms_it_on_a_fresh_seed():
    sweep = Sweeper(load_study(REAL), ncp=5, seed=0).sweep(SweepSettings((2, 30, 150), 2, LENIENT))
    passing = [point.k for point in sweep.points if point.verdict == "pass"]
    assert sweep.points[0].verdict == "fail"
    assert (sweep.recommendation.k, sweep.recommendation.seed) == (min(passing), 2)
    assert sweep.recommendation.confirmation.strongest.rate.interval[0] >= 45
    assert sweep.remedies == ()


def test_a_k_that_the_fresh_seed_does_not_confirm_is_not_recommended(monkeypatch):
    explorer = Sweeper(load_study(REAL), ncp=5, seed=0)
    honest = explorer.blender.avatars
    monkeypatch.setattr(explorer.blender, "avatars", lambda k, seed: honest(2 if seed else k, seed))
    sweep = explorer.sweep(SweepSettings((150,), 1, LENIENT))
    assert (sweep.points[0].verdict, sweep.recommendation.status) == ("pass", "undecided")


def test_when_no_k_is_enough_the_other_remedies_are_measured(paths):
    sweep = saved("sweep", *flags(paths), "--k", "2,3", "--repeats", 1, "--target", "sex")
    assert sweep["recommendation"]["status"] == "none"
    remedies = {remedy["kind"]: remedy["appraisal"] for remedy in sweep["remedies"]}
    assert list(remedies) == ["round", "drop", "remove"]
    unchanged = sweep["points"][-1]["repeats"][0]
    assert all(r["strongest"]["auc"] < unchanged["strongest"]["auc"] for r in remedies.values())
    assert remedies["drop"]["usefulness"]["score"] < unchanged["usefulness"]["score"]


def test_an_invalid_test_recommends_nothing():
    older = REAL["holdout"].assign(age=lambda f: f["age"] + 10)
    sweep = Sweeper(load_study(REAL | {"holdout": older}), ncp=5, seed=0).sweep(
        SweepSettings((100,), 1, LENIENT)
    )
    assert [reason.code for reason in sweep.recommendation.reasons] == ["holdout_differs"]


def test_a_cancelled_sweep_resumes_where_it_stopped(monkeypatch):
    explorer, settings, made = (
        Sweeper(load_study(REAL), ncp=5, seed=0),
        SweepSettings((2, 5, 9), 1, quick=True),
        [],
    )
    avatars = explorer.blender.avatars
    monkeypatch.setattr(
        explorer.blender, "avatars", lambda k, seed: made.append(k) or avatars(k, seed)
    )

    def cancel(done, step):
        if done > 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        explorer.sweep(settings, cancel)
    assert len(explorer.sweep(settings).points) == 3
    # A job that was under way may be made again.
    assert (made.count(2), made.count(5)) == (1, 1)


AWKWARD = {
    "categories only": lambda f: f[["sex", "region", "stage"]],
    "duplicates": lambda f: pd.concat([f[:60]] * 5),
    "dates and gaps": lambda f: f.assign(seen=pd.to_datetime(f["income"] * 3, unit="D")).mask(
        np.random.default_rng(0).random((len(f), 7)) < 0.1
    ),
    "one column": lambda f: f[["weight"]],
}


@pytest.mark.parametrize("case", AWKWARD)
def test_one_awkward_table_is_split_and_swept(case, tmp_path):
    table = write_csvs({"members": AWKWARD[case](people(300, 0))}, tmp_path)
    sweep = saved("sweep", *flags(table), "--k", "2,60", "--repeats", 1)
    assert "split_for_sweep" in codes(sweep)
    assert [about["rows"] for about in sweep["inputs"].values()] == [210, 90]
    assert all(70 < point["usefulness"]["mean"] <= 100 for point in sweep["points"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--k", "1,5"], "from 2 to 299"),
        (["--k", "300"], "from 2 to 299"),
        (["--k", "few"], "such as 3, 20, 100"),
        (["--target", "height"], "no column “height”"),
    ],
)
def test_bad_options(paths, options, cause):
    result = mia("sweep", *flags(paths), *options)
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_generated_files_are_shuffled_typed_and_free_of_identifiers(tmp_path):
    members = people(200, 0).assign(
        patient_id=[f"P{n}" for n in range(200)],
        postcode=["01000", "06200"] * 100,
        seen=pd.date_range("2024-01-01", periods=200),
    )
    command = ["generate", *flags(write_csvs({"members": members}, tmp_path)), "--out"]
    mia(*command, tmp_path / "a.csv")
    mia(*command, tmp_path / "b.csv", "--keep-order")
    shuffled, ordered = (pd.read_csv(tmp_path / name, dtype=str) for name in ("a.csv", "b.csv"))
    assert list(shuffled) == [name for name in members if name != "patient_id"]
    assert set(shuffled["postcode"]) == {"01000", "06200"}
    assert shuffled["age"].str.isdigit().all()
    assert shuffled["seen"].str.fullmatch(r"2024-\d\d-\d\d").all()
    assert sorted(shuffled["weight"]) == sorted(ordered["weight"])
    rates = [
        report(members=members, synthetic=tmp_path / n, quick=True)["hidden_rate"]
        for n in ("a.csv", "b.csv")
    ]
    assert [rate is None for rate in rates] == [True, False]


def test_usefulness_matches_its_definitions():
    members = people(500, 0)[["age", "weight", "region"]]
    release = people(400, 1)[["age", "weight", "region"]].assign(
        weight=lambda f: f["weight"] / 2 + 37
    )
    found = measure_usefulness(*typed(members=members, synthetic=release).values())
    shares = [
        t["region"].value_counts(normalize=True).sort_index() ** 0.5 for t in (members, release)
    ]
    by_column = {entry.column: entry.hellinger for entry in found.columns}
    assert by_column["region"] == pytest.approx(euclidean(*shares) / np.sqrt(2))
    assert found.columns[0].column == "weight"
    spreads = release[["age", "weight"]].std(ddof=0) / members[["age", "weight"]].std(ddof=0)
    assert found.spread_kept == pytest.approx(spreads.mean())
    pair = typed(members=members[["age", "weight"]], synthetic=release[["age", "weight"]])
    change = abs(members["age"].corr(members["weight"]) - release["age"].corr(release["weight"]))
    assert measure_usefulness(*pair.values()).correlation_change == pytest.approx(change)
    same = measure_usefulness(pair["members"], pair["members"])
    assert (same.score, same.correlation_change, same.spread_kept) == (100, 0, 1)


def test_comparing_the_aids_releases(real_data):
    folder = real_data / "aids/split0"
    real = {part: folder / f"{part}.csv" for part in REAL}
    releases = [
        item
        for n in ("avatar", "synthpop", "ctgan")
        for item in ("--synthetic", folder / f"{n}.csv")
    ]
    compared = saved("compare", *flags(real), *releases)
    ranking = [(entry["name"], entry["appraisal"]["verdict"]) for entry in compared["releases"]]
    assert ranking == [("ctgan.csv", "pass"), ("avatar.csv", "fail"), ("synthpop.csv", "fail")]
    assert [pair["is_clear"] for pair in compared["differences"]] == [True] * 3


def test_two_draws_of_one_generator_differ_by_noise_and_a_lost_column_costs_usefulness(
    paths, tmp_path
):
    releases = {f"r{seed}": noisy_copy(REAL["members"], seed, 9) for seed in (1, 2)}
    releases["narrow"] = people(300, 5).drop(columns="age")
    options = [
        item for path in write_csvs(releases, tmp_path).values() for item in ("--synthetic", path)
    ]
    compared = saved("compare", *flags(paths), *options, "--target", "weight")
    assert [pair["is_clear"] for pair in compared["differences"]] == [True, True, False]
    narrow = compared["releases"][0]["appraisal"]["usefulness"]
    assert narrow["columns"][0] == {"column": "age", "hellinger": 1}
    assert "two releases" in mia("compare", *flags(paths), *options[:2]).stderr


def test_the_paired_test_holds_its_level():
    rng, alarms = np.random.default_rng(0), 0
    template = weigh_attack("a", "target", np.zeros(2), np.ones(2))
    for _ in range(400):
        person = rng.normal(size=300) + np.repeat([0, 1], 150)
        pair = []
        for scores in person + rng.normal(0, 0.5, (2, 300)):
            auc = (scores[:150, None] < scores[150:]).mean()
            pair.append(Contender(replace(template, auc=auc), scores[:150], scores[150:]))
        alarms += compare_attacks(*pair).p_value < 0.05
    assert 8 <= alarms <= 32
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03])), [0.06, 0.03, 0.06])
