"""Findings in words.

Each topic has a module in this folder, in which each code names its `Words` or a function.
"""

from collections.abc import Iterable
from importlib import import_module

from mia_core.base.findings import KINDS, Finding, about
from mia_core.base.i18n import _
from mia_core.report.common.blocks import Statement, Tone
from mia_core.report.common.words import Words
from mia_core.synthetic.checks.registry import checks

# A check declares its findings when it is loaded, and a saved report may hold any of them.
checks()


def word_finding(finding: Finding) -> Statement:
    kind, values = KINDS.get(finding.code), finding.values
    if kind is None:
        return Statement(
            "warning", _("A later version of the product noted: {code}.", code=finding.code)
        )
    if kind.text:
        tone: Tone = "warning" if kind.effect == "bars_pass" else "bad"
        return Words(tone, kind.text, kind.remedy)(values)
    module = import_module(f"{__package__}.{kind.topic}")
    statement: Statement = getattr(module, finding.code)(values)
    return statement


def word_topic(findings: Iterable[Finding], topic: str) -> list[Statement]:
    return [word_finding(finding) for finding in about(findings, topic)]


def is_all_clear(findings: Iterable[Finding]) -> bool:
    """Return whether the checks on validity found nothing to warn of."""
    return all(statement.tone == "info" for statement in word_topic(findings, "validity"))
