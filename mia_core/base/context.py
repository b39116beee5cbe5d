"""What the user says about a release. All of it is optional, and none of it changes a figure."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass

from mia_core.base.options import check_choice


@dataclass(frozen=True)
class Context:
    purpose: str = ""
    sensitivity: str = ""
    recipients: str = ""
    access: str = ""
    legal_basis: str = ""
    register: str = ""
    impact_assessment: str = ""
    review_date: str = ""


def parse_context(assignments: Iterable[str], start: Context) -> Context:
    values = asdict(start)
    for key, _, text in (assignment.partition("=") for assignment in assignments):
        values[check_choice("--context", key, values)] = text
    return Context(**values)
