"""The demos show what they claim to."""

import pytest

from mia_core.demo.lesson import scenario_example, swapped_example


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
