import os
import random
import secrets

import pytest
from hypothesis import HealthCheck, settings
from support.real_data import real_data

__all__ = ["real_data"]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if item.path.parent.name == "browser":
        item.add_marker("browser")


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    # A shared file's seed is secret, so its verdict would vary from one run of a test to the next.
    secrets.randbits = random.Random(0).getrandbits


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return failing_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return failing_in_ci((yield))


def failing_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skip is a failure: {report.longrepr}"
    return report
