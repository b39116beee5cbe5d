import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from support.paths import ROOT

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The releases of Guillaudeux et al.; docs/contributing.md says where they come from."""
    default = ROOT.parent / "shared" / "data"
    folder = Path(os.environ.get("MIA_TEST_DATA", default))
    if not (folder / "expected.csv").exists():
        pytest.skip("the real releases are absent: set MIA_TEST_DATA to their folder")
    return folder


def pytest_itemcollected(item):
    if item.path.parent.name == "browser":
        item.add_marker("browser")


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
