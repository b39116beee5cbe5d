"""The criteria in an audit: their verdicts, and what the user's choices change."""

import numpy as np
import pandas as pd
import pytest
from support.reports import html_body, opened, pdf_pages
from support.samples import codes, flags, json_of, noisy_copy, people, report, write_csvs

import mia_core
from mia_core.base.i18n import use_language

LOOSE = {"min_protection": 0, "max_exposed": 100, "max_copies": 100}


def verdicts(saved):
    return [found and found["verdict"] for found in saved["criteria"].values()]


@pytest.fixture(scope="module")
def real():
    return {"members": people(700, 0), "holdout": people(700, 1)}


@pytest.fixture(scope="module")
def leaky(real):
    return real | {"synthetic": noisy_copy(real["members"], 0, 0.5)}


def test_a_criterion_fails_a_release_whose_membership_is_within_the_limits(leaky):
    saved = report(**leaky, policy=LOOSE)
    assert (saved["verdict"], saved["membership_verdict"]) == ("fail", "pass")
    assert verdicts(saved) == ["fail"] * 3
    for found in saved["criteria"].values():
        assert found["excess"] == pytest.approx(found["members"] - found["holdout"])
        assert found["risk"] == pytest.approx(found["excess"] / (1 - found["holdout"]))
        assert found["excess_interval"][0] < found["excess"] <= found["excess_interval"][1]
    for language, texts in (("en", "Membership:Pass"), ("fr", "Individualisation")):
        with use_language(language):
            first, second = pdf_pages(opened(saved))[:2]
        assert texts in first
        assert texts.replace(":", "") in second


def test_knowledge_of_the_population_is_no_leak_and_a_doubt_does_not_undo_a_pass():
    def ill(seed):
        frame = people(700, seed)
        return frame.assign(ill=np.where(frame["age"] > 50, "yes", "no"))

    tables = {"members": ill(0), "holdout": ill(1), "synthetic": ill(2)}
    saved = report(**tables, sensitive=["ill"])
    guessed = {d["columns"][0]: d for d in saved["criteria"]["inference"]["details"]}
    assert guessed["ill"]["holdout"] > 0.9
    assert f"Guessing “ill” for {guessed['ill']['members']:.0%}" in html_body(opened(saved))
    assert [saved["verdict"], *verdicts(saved)] == ["pass"] * 4
    strict = mia_core.audit(**tables, policy={"max_excess": 0.5})
    assert (strict.verdict, strict.criteria.inference.verdict) == ("pass", "inconclusive")
    assert "Notsettled" in pdf_pages(strict)[0]


def test_a_rare_diagnosis_is_found_where_the_average_hides_it():
    members, holdout, fresh = (
        people(900, seed).assign(hiv=np.where(np.arange(900) < 45, "yes", "no"))
        for seed in range(3)
    )
    release = pd.concat([noisy_copy(members[:45], 0, 0.3), fresh[45:]])
    saved = report(members=members, holdout=holdout, synthetic=release, sensitive=["HIV"])
    found = saved["criteria"]["inference"]
    assert (found["verdict"], found["rare"], found["members_tested"]) == ("fail", True, 45)
    [overall] = (
        each for each in found["details"] if each["columns"] == ["hiv"] and not each["rare"]
    )
    assert overall["excess"] < 0.1


def test_a_value_too_rare_to_test_bars_a_pass_on_inference():
    tables = [
        people(1_500, s).assign(hiv=np.where(np.arange(1_500) < 6, "yes", "no")) for s in range(3)
    ]
    saved = report(members=tables[0], holdout=tables[1], synthetic=tables[2], sensitive=["hiv"])
    found = saved["criteria"]["inference"]
    assert (found["verdict"], found["doubt"]) == ("inconclusive", "rare_values")
    assert not any(each["rare"] for each in found["details"])


def test_what_was_not_tested_does_not_pass(real):
    fresh = people(700, 2)
    assert report(members=real["members"], synthetic=fresh)["criteria"] is None
    unmatched = fresh.assign(score=np.random.default_rng(0).normal(size=700))
    assert verdicts(report(**real, synthetic=unmatched)) == ["inconclusive"] * 3
    lone = mia_core.audit(**real, synthetic=fresh, known=["age"], sensitive=["age"])
    assert verdicts(lone.to_dict())[:2] == ["pass", None]
    assert ("age",) not in [each.columns for each in lone.criteria.inference.details]
    assert "Tries to guess" not in html_body(lone)
    assert "leave nothing to try" in html_body(lone)


def test_an_invalid_test_fails_no_criterion(leaky):
    older = leaky["holdout"].assign(age=leaky["holdout"]["age"] + 15)
    assert verdicts(report(**leaky | {"holdout": older})) == ["inconclusive"] * 3


def test_the_commands_take_the_columns_and_the_limit(leaky, tmp_path):
    paths = write_csvs({part: table[:200] for part, table in leaky.items()}, tmp_path)
    options = "--sensitive", "stage", "--party", "age,income", "--max-excess", 100
    saved = json_of("audit", *flags(paths), *options)
    assert saved["criteria"]["linkability"]["columns"] == ["age", "income"]
    assert ["stage"] in [each["columns"] for each in saved["criteria"]["inference"]["details"]]
    assert "criterion_failed" not in [reason["code"] for reason in saved["verdict_reasons"]]
    swept = json_of("sweep", *flags(paths), *options, "--k", 3, "--repeats", 1)
    own = swept["own_release"]["criteria"]
    assert own == {name: found | {"details": []} for name, found in saved["criteria"].items()}
    assert swept["aims"]["sensitive"] == ["stage"]


def test_a_sensitive_column_that_is_not_released_is_said_to_be_untested(real):
    saved = report(**real, synthetic=people(700, 2).drop(columns="stage"), sensitive=["stage"])
    assert "aims_not_compared" in codes(saved)
    assert len(saved["criteria"]["inference"]["details"]) == 5
    with pytest.raises(mia_core.InputError, match="diagnosis"):
        report(**real, synthetic=people(700, 2), sensitive=["diagnosis"])


def test_a_summary_is_never_guessed_from_another_summary_of_its_column():
    def visits(seed):
        rng = np.random.default_rng(seed)
        level = np.repeat(rng.normal(size=300), 4)
        return pd.DataFrame(
            {
                "patient_id": np.repeat([f"P{seed}-{n}" for n in range(300)], 4),
                "marker": (level + rng.normal(0, 0.01, 1200)).round(3),
                "pulse": rng.normal(70, 9, 1200).round(1),
            }
        )

    tables = {"members": visits(0), "holdout": visits(1), "synthetic": visits(2)}
    found = report(**tables, person="patient_id", sensitive=["marker"])["criteria"]["inference"]
    assert found["members_tested"] == 300
    on_marker = [d for d in found["details"] if "marker" in d["columns"][0] and not d["rare"]]
    assert max(each["holdout"] for each in on_marker) < 0.2
