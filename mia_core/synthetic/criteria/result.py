"""From the attempts on each criterion to its figures and its verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Literal, TypeAlias

from mia_core.base import significance
from mia_core.base.findings import Finding, about, is_valid_test, with_effect
from mia_core.base.policy import Policy
from mia_core.evidence.excess import Excess
from mia_core.evidence.verdict import Outcome
from mia_core.synthetic.criteria.attempt import Attempt

Doubt: TypeAlias = Literal[
    "invalid", "margin", "rare_values", "incomplete", "recognised", "real_rows"
]


@dataclass(frozen=True, kw_only=True)
class Tried(Excess, Attempt):
    """One attempt and what it achieved."""


@dataclass(frozen=True, kw_only=True)
class Criterion(Tried):
    """The figures of the best attempt. The p-value and the interval cover all ``attempts``."""

    verdict: Outcome
    # Why it is inconclusive.
    doubt: Doubt | None
    # Anonymeter's: the excess as a share of the outsiders on whom the attack fails.
    risk: float
    attempts: int
    # The best attempt for each method of singling out, each partition, or each column guessed.
    details: tuple[Tried, ...]
    settings: Mapping[str, int]

    @property
    def overall(self) -> Tried | None:
        """The best attempt on everyone. An earlier version's comparison may not hold it."""
        return next((each for each in (self, *self.details) if not each.rare), None)


@dataclass(frozen=True)
class Criteria:
    """None where the attacker's columns leave nothing to try."""

    singling_out: Criterion | None
    linkability: Criterion | None
    inference: Criterion | None

    def __iter__(self) -> Iterator[tuple[str, Criterion | None]]:
        return ((name, getattr(self, name)) for name in CRITERIA)

    def brief(self) -> "Criteria":
        def shorten(found: Criterion) -> Criterion:
            return replace(found, details=(found.overall,) if found.rare and found.overall else ())

        return Criteria(*(found and shorten(found) for _name, found in self))

    def beside(self, reasons: Sequence[Finding]) -> "Criteria":
        """Return them with no pass left if a verdict has failed for another of its ``reasons``.

        The criteria are averages, which do not clear a release whose members are recognised.
        """
        if all(reason.code == "criterion_failed" for reason in reasons):
            return self

        def barred(found: Criterion) -> Criterion:
            if found.verdict != "pass":
                return found
            return replace(found, verdict="inconclusive", doubt="recognised")

        return Criteria(*(found and barred(found) for _name, found in self))

    def findings(self, policy: Policy) -> list[Finding]:
        tested = [(name, found) for name, found in self if found]
        failed = [
            Finding(
                "criterion_failed",
                {"criterion": name, "limit": policy.max_excess}
                | {key: getattr(found, key) for key in ("members", "holdout", "columns", "rare")},
            )
            for name, found in tested
            if found.verdict == "fail"
        ]
        is_detected = any(found.p_value < significance.DETECTION for _name, found in tested)
        return failed or [Finding("leak_within_limits")] * is_detected


CRITERIA = tuple(field.name for field in fields(Criteria))


@dataclass(frozen=True)
class Weighed:
    """One criterion before any policy. ``is_whole`` is False if rare values were too few to try."""

    tried: tuple[Tried, ...]
    settings: Mapping[str, int]
    is_whole: bool


def weigh_attempts(
    attempts: Sequence[Attempt],
    weigh: Callable[[Attempt, int], Excess | None],
    settings: Mapping[str, int],
) -> Weighed | None:
    """Weigh one criterion's attempts. Each criterion gets a third of the risk of a false alarm.

    The usual attempts are weighed as if none had been added, so that naming a column loses no Fail.
    """
    usual = sum(not attempt.added for attempt in attempts)
    found = {a: weigh(a, len(CRITERIA) * (len(attempts) if a.added else usual)) for a in attempts}
    tried = tuple(Tried(**vars(a), **vars(excess)) for a, excess in found.items() if excess)
    is_tested = any(not each.rare for each in tried)
    return Weighed(tried, settings, len(tried) == len(found)) if is_tested else None


def judge_criteria(
    weighed: Mapping[str, Weighed | None], policy: Policy, findings: Sequence[Finding]
) -> Criteria:
    """Return each criterion's verdict. ``findings``, about the tables, can deny it a pass."""
    return Criteria(**{n: _judge(w, policy, findings) if w else None for n, w in weighed.items()})


def _judge(weighed: Weighed, policy: Policy, findings: Sequence[Finding]) -> Criterion:
    tried, limit = sorted(weighed.tried, key=lambda t: -t.excess), policy.max_excess / 100
    failing = [t for t in tried if t.excess > limit and t.p_value < significance.DETECTION]
    overall = [t for t in tried if not t.rare]
    best = min(failing, key=lambda t: t.rare) if failing else overall[0]
    high = max(t.excess_interval[1] for t in (best, *overall))
    doubts: dict[Doubt, object] = {
        "invalid": not is_valid_test(findings),
        "real_rows": about(findings, "extracts"),
        "margin": high > limit,
        "rare_values": not weighed.is_whole or any(t.excess_interval[1] > limit for t in tried),
        # These attacks do not read identifiers, which single out and link on their own.
        "incomplete": with_effect(findings, "bars_pass", "fails"),
    }
    doubt = next((name for name, holds in doubts.items() if holds), None)
    is_failed = bool(failing) and doubt != "invalid"
    details: dict[object, Tried] = {}
    for each in tried:
        details.setdefault((each.columns or each.method, each.rare), each)
    lowest = min(t.p_value for t in tried)
    return Criterion(
        **vars(replace(best, excess_interval=(best.excess_interval[0], high), p_value=lowest)),
        verdict="fail" if is_failed else "inconclusive" if doubt else "pass",
        doubt=None if is_failed else doubt,
        risk=best.excess / (1 - best.holdout) if best.excess > 0 else 0.0,
        attempts=len(tried),
        details=tuple(details.values()),
        settings=weighed.settings,
    )
