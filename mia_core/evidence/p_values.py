"""One p-value over all the attacks."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from mia_core.base.arrays import Array, Floats, Ints, Mask, mid_ranks
from mia_core.evidence.extreme_tail import extreme_tail

# A leak about a few people hardly moves the AUC, so these most suspicious shares are tested too.
_TAILS = (0.01, 0.03, 0.1)
# With fewer rows off the commonest score, the rank sum is too far from normal to be tested.
_FEWEST_UNTIED = 30


class Sides(NamedTuple):
    """One attack's scores. ``households`` are those of the members, then of the holdout."""

    members: Floats
    holdout: Floats
    households: Ints | None = None

    def one_a_household(self) -> tuple[Floats, Floats]:
        """Return each household's lowest score, as relatives come up a ranking together."""
        if self.households is None:
            return self.members, self.holdout
        ours, theirs = np.split(self.households, [len(self.members)])
        return (
            np.asarray(pd.Series(self.members).groupby(ours).min(), float),
            np.asarray(pd.Series(self.holdout).groupby(theirs).min(), float),
        )


def by_side(
    scores: Floats, is_member: Mask, households: Ints | None, rows: Ints | slice = slice(None)
) -> Sides:
    """Return the scores of these ``rows`` of the candidates, members apart from outsiders."""
    is_member = is_member[rows]
    if households is not None:
        households = households[rows][np.argsort(~is_member, kind="stable")]
    return Sides(scores[is_member], scores[~is_member], households)


def design_effect(values: Array, households: Ints | None) -> float:
    """Return how many times more the mean of these values varies than among independent people."""
    if households is None or not (centred := values - values.mean()).any():
        return 1.0
    return max(1.0, float((np.bincount(households, centred) ** 2).sum() / (centred**2).sum()))


def overall_p_value(
    attacks: Iterable[Sides | tuple[Floats, Floats]], *, extreme: bool = False
) -> float:
    """Return Holm's smallest adjusted p-value, over blind attacks' scores.

    Which tests run depends on the pooled scores alone, so the correction holds. ``extreme`` adds
    a test within the smallest tail, for a leak about a handful of people.
    """
    p_values = [p for scores in attacks for p in _tests(Sides(*scores), extreme)]
    return min(1.0, len(p_values) * min(p_values)) if p_values else 1.0


def excess_p_value(
    members_hit: int, members: int, holdout_hit: int, holdout: int, effect: float = 1
) -> float:
    """Return Fisher's exact p-value that members are hit more often than the holdout.

    Counts are divided by the design effect (Rao and Scott).
    """
    counts = members_hit, members, holdout_hit, holdout
    return _hypergeometric_tail(*(round(count / effect) for count in counts))


@lru_cache(maxsize=4_096)
def _hypergeometric_tail(ours: int, members: int, theirs: int, holdout: int) -> float:
    """Return SciPy's `hypergeom.sf`, without the half second that loading it takes."""
    hits = ours + theirs
    fewest = max(0, hits - holdout)
    k = np.arange(fewest, min(hits, members), dtype=float)
    # From the chance of k members among the hits to that of one more.
    ratios = (members - k) * (hits - k) / ((k + 1) * (holdout - hits + k + 1))
    logs = np.append(0, np.log(ratios)).cumsum()
    chances = np.exp(logs - logs.max())
    return min(1.0, float(chances[max(0, ours - fewest) :].sum() / chances.sum()))


def rank_sum_p_value(ranks: Floats, members: int, households: Ints | None) -> float:
    """Return Mann and Whitney's, with the corrections for ties and continuity."""
    gap = abs(ranks[:members].sum() - members * ranks.mean())
    variance = members * (len(ranks) - members) * ranks.var() / (len(ranks) - 1)
    spread = np.sqrt(variance * design_effect(ranks, households))
    return min(1.0, 2 * float(special.ndtr((0.5 - gap) / spread)))


def _tests(sides: Sides, extreme: bool) -> list[float]:
    members, holdout, households = sides
    pool = np.concatenate([members, holdout])
    values, counts = np.unique(pool, return_counts=True)
    p_values = []
    if len(values) > 2 and len(pool) - counts.max() >= min(_FEWEST_UNTIED, len(pool) // 2):
        # Two-sided: a release that keeps away from its members gives them away as well.
        p_values.append(rank_sum_p_value(mid_ranks(pool), len(members), households))
    reached = counts.cumsum()[:-1]
    if len(reached):
        for last in {int(np.abs(np.log(reached / (tail * len(pool)))).argmin()) for tail in _TAILS}:
            inside = int((members <= values[last]).sum())
            outside = int(reached[last]) - inside
            effect = design_effect(pool <= values[last], households)
            p_values.append(excess_p_value(inside, len(members), outside, len(holdout), effect))
    if extreme and (ends := int(reached.searchsorted(_TAILS[0] * len(pool)))):
        lowest, others = (scores[scores <= values[ends - 1]] for scores in sides.one_a_household())
        p_values.append(extreme_tail(lowest, others, (len(members), len(holdout))).p_value)
    return p_values
