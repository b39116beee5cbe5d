"""The frozen result of a comparison. Its fields are the keys of the saved comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from mia_core.base.findings import Finding
from mia_core.base.options import Ncp
from mia_core.base.policy import Policy
from mia_core.evidence.attack import Interval
from mia_core.synthetic.appraisal import Appraisal
from mia_core.tables.table import Input, Part


@dataclass(frozen=True)
class Entry:
    name: str
    input: Input
    findings: tuple[Finding, ...]
    appraisal: Appraisal


@dataclass(frozen=True)
class Difference:
    """In points of protection against each release's strongest attack."""

    better: str
    worse: str
    gap: float
    interval: Interval
    # Corrected for the number of pairs.
    p_value: float
    is_clear: bool


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """``releases`` come safest first: by verdict, then by the strongest attack."""

    format: Literal[1] = 1
    kind: Literal["comparison"] = "comparison"
    version: str
    ncp: Ncp
    seed: int
    policy: Policy
    inputs: Mapping[Part, Input]
    releases: tuple[Entry, ...]
    differences: tuple[Difference, ...]
