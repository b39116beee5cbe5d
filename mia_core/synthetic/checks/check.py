"""What a check is, and how its observations become findings, on one release or over rounds."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from mia_core.base import significance
from mia_core.base.findings import Finding
from mia_core.base.policy import Policy
from mia_core.synthetic.assessment import Assessment

# Rounds share their people, so they are not independent. Markov's inequality holds all the same,
# and keeps a check's false alarms under this.
_WORST_CASE = 0.08


@dataclass(frozen=True)
class Observation:
    """A finding before the user's limits are applied, so that a round can be stored with it."""

    finding: Finding
    # The significance level that it met.
    level: float
    # The share of members that it concerns, and the name of the limit on that share, if any.
    percent: float = 100
    limit: str | None = None
    # A check gives one finding for each subject, such as a column.
    subject: str = ""
    # It is left out beside a finding with one of these codes, which says the same.
    said_by: tuple[str, ...] = ()
    # The code that bars a pass if it is seen in some rounds, but in too few to be sure.
    milder: str | None = None

    def breaks(self, policy: Policy) -> bool:
        return self.limit is None or self.percent > getattr(policy, self.limit)


@dataclass(frozen=True)
class Check:
    """``run`` takes a release and the columns that the attacker knows, none meaning all."""

    run: Callable[[Assessment, tuple[str, ...]], Iterable[Observation]]
    # It is left out if the release has already failed, as it would only say the same again.
    is_backup: bool = False
    # It is left out unless the holdout is valid.
    needs_holdout: bool = False


# Rows of members and of outsiders alike, which real people's own duplicates do not explain.
BOTH_COPIED = Observation(
    Finding("holdout_unconfirmed", {"reason": "copies"}),
    significance.HOLDOUT_SUSPECTED,
    subject="holdout",
    said_by=("holdout_unconfirmed",),
)


def recurring(releases: Sequence[Iterable[Observation]], policy: Policy) -> list[Observation]:
    """Return the observations that break a limit in enough of these releases: the largest of each
    subject. On a single release, once is enough."""
    seen: dict[tuple[str, str], list[Observation]] = {}
    for observations in releases:
        firsts: dict[str, Observation] = {}
        for each in observations:
            if each.breaks(policy):
                firsts.setdefault(each.subject, each)
        for each in firsts.values():
            seen.setdefault((each.subject, each.finding.code), []).append(each)
    kept: dict[str, Observation] = {}
    # Of one subject, the strictest level comes first.
    for every in sorted(seen.values(), key=lambda every: every[0].level):
        largest = max(every, key=lambda each: each.percent)
        if len(every) >= releases_needed(largest.level, len(releases)):
            kept.setdefault(largest.subject, largest)
        elif largest.milder:
            finding = Finding(largest.milder, largest.finding.values)
            kept.setdefault(largest.subject, Observation(finding, largest.level))
    return list(kept.values())


def releases_needed(level: float, releases: int) -> int:
    """Return in how many releases a test at this level must fire, to be beyond chance."""
    if releases == 1:
        return 1
    tails = special.bdtrc(np.arange(releases), releases, level)
    by_chance = int((tails > significance.RECURRENCE).sum())
    return min(releases, max(by_chance + 1, math.ceil(round(releases * level / _WORST_CASE, 9))))
