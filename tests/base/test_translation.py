from string import Formatter

import numpy as np
import pandas as pd
import pytest
from catalogue import source_messages, translations
from samples import people

import mia_core
from mia_core.base.i18n import number, use_language
from mia_core.demo.lesson import scenario_example, swapped_example
from mia_core.report.release.headlines import protection_headline


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name}


def test_every_message_is_translated_with_the_same_placeholders():
    french = translations()
    assert set(french) == source_messages(), "run `make messages`"
    assert [
        m for m, text in french.items() if not text or placeholders(text) != placeholders(m)
    ] == []


def test_french_numbers():
    with use_language("fr"):
        assert number(-12345.678, 1) == "-12\N{NARROW NO-BREAK SPACE}345,7"
    assert number(-0.001, 1) == "0.0"


def test_a_flattering_ncp_does_not_reassure():
    members = people(600, 0)
    release = mia_core.make_avatars(members, k=3)
    result = mia_core.audit(members=members, holdout=people(600, 1), synthetic=release, ncp=1)
    assert result.view.mia.normalised.protection > 85
    headline = protection_headline(result, "normalised")
    assert headline.tone == "bad"
    assert "Fail" in headline.text
    assert "The rate looks better than the verdict" in headline.detail


def test_an_artefact_of_the_space_is_not_called_a_leak():
    rng = np.random.default_rng(0)
    members, holdout, release = (
        pd.DataFrame(rng.normal(size=(rows, 150))) for rows in (300, 900, 300)
    )
    result = mia_core.audit(members=members, holdout=holdout, synthetic=release)
    assert "false alarm" in protection_headline(result, "raw").detail


def test_a_tiny_holdout_does_not_reassure():
    result = mia_core.audit(members=people(200, 0), holdout=people(12, 1), synthetic=people(200, 2))
    assert protection_headline(result, "normalised").tone == "warning"


@pytest.mark.parametrize(
    ("name", "low", "high"), [("protected", 92, 100), ("leaky", 20, 70), ("copy", 0, 0)]
)
def test_each_hospital_demo_is_what_its_title_says(name, low, high):
    assert low <= scenario_example(name).view.mia.normalised.protection <= high
    assert scenario_example(name).verdict == ("pass" if name == "protected" else "fail")


def test_the_example_has_one_hidden_rate_and_two_leaks():
    a, b = swapped_example(0).view, swapped_example(1).view
    assert a.hidden_rate == pytest.approx(b.hidden_rate, abs=3)
    assert a.mia.normalised.protection - b.mia.normalised.protection > 90
