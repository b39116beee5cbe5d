import json

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score, roc_auc_score
from support.samples import codes, mia

import mia_core


def predictions(leaf, rows=1000, classes=("no", "yes", "n/a 2")):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2 * rows, 4))
    labels = np.array(classes)[
        (features[:, :3] + rng.normal(size=(2 * rows, 3)))[:, : len(classes)].argmax(axis=1)
    ]
    model = RandomForestClassifier(20, min_samples_leaf=leaf, random_state=0)
    model.fit(features[:rows], labels[:rows])
    table = pd.DataFrame(model.predict_proba(features), columns=[f"p_{c}" for c in model.classes_])
    return table.assign(member=np.arange(2 * rows) < rows, label=labels)


def test_an_overfitted_forest_fails_with_the_figures_of_scikit_learn():
    table = predictions(1)
    result, found = mia_core.audit_scores(table), table.filter(like="p_")
    truth = [row[f"p_{row.label}"] for _, row in table.iterrows()]
    assert result.verdict == "fail"
    assert result.attacks[0].auc == pytest.approx(roc_auc_score(table.member, truth))
    guessed = found.idxmax(axis=1).str[2:]
    assert result.fit.holdout == accuracy_score(table.label[1000:], guessed[1000:])
    listed = result.exposure.by_class + result.exposure.groups
    assert {g.level: g.members for g in listed} == table.label[:1000].value_counts().to_dict()


def test_a_regularised_one_does_not():
    result = mia_core.audit_scores(predictions(200))
    assert result.verdict != "fail"
    assert result.attacks[0].rate.protection > 90


@pytest.mark.parametrize(
    "change",
    [
        lambda t: t.drop(columns="p_0"),
        lambda t: t.assign(label=t.label.map({0: "FAUX", 1: "VRAI"})),
        lambda t: t.rename(columns={"p_0": "P_0.0", "p_1": "p_1.0", "label": "Label"}),
        lambda t: t[t.columns[::-1]],
    ],
)
def test_other_ways_to_write_two_classes(change):
    table = predictions(5, 200, (0, 1))
    wanted, found = (mia_core.audit_scores(t).attacks[0].auc for t in (table, change(table)))
    assert found == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda t: t.assign(p_no=100 * t.p_no), "not percentages or logits"),
        (lambda t: t.assign(p_value=0.3), "do not add up to 1"),
        (lambda t: t.assign(label=t.label.replace("yes", "oui")), "a class that has no column"),
        (lambda t: t.assign(label=t.label.mask(t.index == 300)), "first in data row 301"),
        (lambda t: t[:0], "one class only"),
        (lambda t: t.drop(columns="label"), "no column “label”"),
    ],
)
def test_what_cannot_be_probabilities_is_refused(change, said):
    with pytest.raises(mia_core.InputError, match=said):
        mia_core.audit_scores(change(predictions(5, 200)))


def test_another_mix_of_classes_is_not_taken_for_a_leak():
    member = np.arange(2000) < 1000
    label = np.random.default_rng(0).random(2000) < np.where(member, 0.1, 0.6)
    result = mia_core.audit_scores(pd.DataFrame({"member": member, "label": label, "p_1": 0.2}))
    assert (result.verdict, result.verdict_reasons[0].code) == ("inconclusive", "blind_separates")


def grouped(leak):
    rng = np.random.default_rng(1)
    member, is_rare = np.arange(6000) < 3000, rng.random(6000) < 0.015
    loss = rng.lognormal(size=6000) * np.where(member & is_rare, leak, 1)
    return pd.DataFrame(
        {"member": member, "loss": loss, "group": np.where(is_rare, "rare", "usual")}
    )


def test_a_small_group_that_is_recognised_fails_a_model_that_would_pass():
    assert mia_core.audit_scores(grouped(1)).verdict == "pass"
    assert mia_core.audit_scores(grouped(1e-3).drop(columns="group")).verdict != "fail"
    result = mia_core.audit_scores(grouped(1e-3))
    [reason] = [reason for reason in result.verdict_reasons if reason.code == "group_exposed"]
    assert (result.verdict, reason.values["level"]) == ("fail", "rare")
    assert "columns_unused" not in codes(result.to_dict())


def test_a_report_is_verified_against_its_table(tmp_path):
    table, report = tmp_path / "scores.csv", tmp_path / "report.json"
    predictions(1, 200).to_csv(table, index=False)
    assert "release" not in mia("scores", table, "--json", report).stdout
    table = table.rename(tmp_path / "renamed.csv")
    assert mia("verify", report, "--scores", table).exit_code == 0
    saved = json.loads(report.read_text())
    report.write_text(json.dumps(saved | {"verdict": "pass"}))
    assert "verdict" in mia("verify", report, "--scores", table).stdout
    predictions(2, 200).to_csv(table, index=False)
    assert "not the files" in mia("verify", report, "--scores", table).stdout


@pytest.mark.parametrize("seed", range(4))
def test_the_rows_of_a_person_count_once(seed):
    rng = np.random.default_rng(seed)
    once = pd.DataFrame({"member": [1, 0] * 60, "employee_id": range(120), "p_1": rng.random(120)})
    once["label"] = rng.integers(2, size=120)
    result = mia_core.audit_scores(once.loc[once.index.repeat(10)])
    assert (result.verdict, result.records("holdout")) == ("inconclusive", 60)
    assert result.p_value == pytest.approx(mia_core.audit_scores(once).p_value)
    split = mia_core.audit_scores(pd.concat([once, once.assign(member=1 - once.member)]))
    assert "people_shared" in [reason.code for reason in split.verdict_reasons]
