"""Sampled rows. The limit above which they are drawn is lowered, to keep the tables small."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.reports import html_body, opened
from support.samples import codes, people, played, report, typed, values_of

import mia_core
from mia_core.base.arrays import group_equal_rows
from mia_core.base.cores import threads
from mia_core.synthetic import sampling
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.attacks.registry import ATTACKS
from mia_core.synthetic.attacks.search import ReverseNeighbours
from mia_core.synthetic.audit import audit_release, rates_alone, verdict_alone
from mia_core.synthetic.question import ask
from mia_core.workflows import load_study

MEMBERS, HOLDOUT = people(1_200, 0), people(800, 1)
TABLES = {
    "members": MEMBERS,
    "holdout": HOLDOUT,
    "synthetic": mia_core.make_avatars(MEMBERS, k=5, seed=0),
}


def sample(monkeypatch, size):
    monkeypatch.setattr(sampling, "MOST_WITHOUT_SAMPLE", 100)
    monkeypatch.setattr(sampling, "_SIZES", (size, size))


def by_name(saved):
    return {attack["name"]: attack for attack in saved["attacks"]}


def test_a_sampled_person_gets_the_score_that_it_has_among_everyone(monkeypatch):
    tables = typed(**TABLES).values()
    whole = played(*tables, 0)
    # On a sample, nobody's score is discounted for being near many released rows.
    monkeypatch.setattr(ReverseNeighbours, "popularity", 1.0)
    undiscounted = played(*tables, 0)
    sample(monkeypatch, 300)
    part = played(*tables, 0)
    rows = part.knowledge.scored
    assert (len(rows), part.scored_is_member.sum()) == (600, 300)
    for name in ("nearest", "calibrated", "calibrated_components", "density_ratio", "value_reuse"):
        assert part.on_scored(name) == pytest.approx(whole.on_scored(name)[rows])
    # These two count only the nearest synthetic rows, which carry nearly all the evidence.
    for name in ("vote", "unmixing"):
        ours, theirs = part.on_scored(name), undiscounted.on_scored(name)[rows]
        assert (ours >= theirs - 1e-9).all()
        assert ours.sum() / theirs.sum() > 0.9
    assert stats.spearmanr(part.on_scored("unmixing"), whole.on_scored("unmixing")[rows])[0] > 0.9


def test_the_report_gives_the_sample_and_keeps_every_row_for_the_metric(monkeypatch):
    whole = report(**TABLES)
    sample(monkeypatch, 200)
    part = report(**TABLES)
    assert values_of(part, "targets_sampled") == {"members": 200, "holdout": 200}
    assert "200 members and 200 outsiders" in html_body(opened(part))
    for key in ("mia", "hidden_rate", "local_cloaking", "copies", "verdict"):
        assert part[key] == whole[key]
    for name in ("copies", "near_copies", "value_reuse", "rare_pairs"):
        assert by_name(part)[name] == by_name(whole)[name]
    widths = [np.ptp(by_name(saved)["calibrated"]["auc_interval"]) for saved in (part, whole)]
    assert widths[0] > 1.8 * widths[1]
    for ours, theirs in zip(part["views"], whole["views"], strict=True):
        assert ("view_sampled" in codes(ours)) == (ours["ncp"] != 5)
        assert ours["mia"]["normalised"]["auc"] == pytest.approx(
            theirs["mia"]["normalised"]["auc"], abs=0.08
        )
        assert ours["hidden_rate"] == pytest.approx(theirs["hidden_rate"], abs=10)


def test_sampling_raises_no_false_alarm_and_misses_no_copy(monkeypatch):
    sample(monkeypatch, 180)
    table = typed(members=people(1_100, 0))["members"]
    parts = (np.split(np.random.default_rng(n).permutation(1_100), [450, 650]) for n in range(20))
    runs = [played(*map(table.take, rows), seed) for seed, rows in enumerate(parts)]
    assert sum(run.p_value < 0.05 for run in runs) <= 3
    means = np.mean([[attack.auc for attack in run.attacks] for run in runs], axis=0)
    np.testing.assert_allclose(means, 0.5, atol=0.03)
    planted = report(**TABLES | {"synthetic": pd.concat([people(1_200, 2), MEMBERS[:15]])})
    unsure = report(**TABLES | {"synthetic": people(1_200, 2)})
    assert [reason["code"] for reason in unsure["verdict_reasons"]] == ["sample_too_small"]
    assert (planted["copies"]["members"], planted["verdict"]) == (15, "fail")


@pytest.mark.parametrize("known", [None, ["age", "income"]])
def test_an_audit_in_several_threads_gives_the_same_report(monkeypatch, known):
    monkeypatch.setattr(threads, "thread_count", lambda: 1)
    alone = report(**TABLES, known=known)
    monkeypatch.setattr(threads, "thread_count", lambda: 6)
    monkeypatch.setattr(threads, "_FEWEST_ROWS", 0)
    monkeypatch.setattr("mia_core.base.arrays._ROWS_A_BLOCK", 700)
    assert report(**TABLES, known=known) == alone


def test_the_verdict_alone_is_that_of_the_whole_audit():
    first = verdict_alone(Assessment(load_study(TABLES)), 5, ask()).to_dict()
    whole = report(**TABLES)
    assert {key for key in whole if first[key] != whole[key]} == {"views", "usefulness"}


def test_an_interrupted_audit_goes_on_and_a_finished_one_computes_nothing_again(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assessment, steps = Assessment(load_study(TABLES)), []

    def interrupt(done, step):
        if step.startswith("Running attack 7"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        audit_release(assessment, 5, progress=interrupt)
    result = audit_release(assessment, 5, progress=lambda done, step: steps.append(step))
    left = [f"Running attack {n} of {len(ATTACKS) + 1}" for n in range(7, len(ATTACKS) + 1)]
    assert [step for step in steps if step.startswith("Running attack ")] == left
    assert steps.count("Running the control") == len(ATTACKS)
    count = len(steps)
    assert result.to_dict() == report(**TABLES)
    again = audit_release(assessment, 5, progress=lambda done, step: steps.append(step))
    assert (again, len(steps)) == (result, count)
    assert again.attacks is result.attacks
    assert rates_alone(assessment, 5, result.parameters.question).mia is result.mia


@given(st.integers(0, 999), st.integers(1, 200), st.integers(1, 40))
def test_equal_rows_are_grouped_as_pandas_groups_them(seed, rows, levels):
    cells = np.random.default_rng(seed).integers(levels, size=(rows, 3)).astype(float)
    cells[cells == 1] = np.nan
    expected = pd.DataFrame(cells).groupby([0, 1, 2], sort=False, dropna=False).ngroup()
    assert np.array_equal(group_equal_rows(cells.T, rows), expected)
