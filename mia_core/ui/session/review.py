"""A saved report under review, which stands in for the data."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from mia_core.report.common.terms import Audit

Report = TypeVar("Report", bound=Audit)


@dataclass
class Review(Generic[Report]):
    file: str
    report: Report
    # Another one, to say what has changed.
    second: "Review[Audit] | None" = None
