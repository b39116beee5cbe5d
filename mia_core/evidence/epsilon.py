"""A lower bound on epsilon from one run, after Steinke, Nasr and Jagielski (2023).

If each person is in the data by a toss, differential privacy caps how often guesses about them are
right: no better than independent guesses, each with its odds multiplied by e to the epsilon. That
holds although everyone shares one run.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy
from scipy import special

from mia_core.base import significance
from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.findings import Finding

_FEWEST_GUESSES = 8


@dataclass(frozen=True)
class Epsilon:
    """A claim of differential privacy, and what the audit shows of it. It never verifies one."""

    claimed: float
    delta: float
    lower_bound: float
    refuted: bool
    # The bound that guesses without an error would have given. No larger claim could be refuted.
    most_refutable: float
    # The fictional people whose presence was tossed, and the rounds of them that gave no release.
    canaries: int = 0
    canary_rounds_missing: int = 0

    @property
    def finding(self) -> Finding:
        return Finding("epsilon_refuted" if self.refuted else "epsilon_not_refuted", vars(self))


@dataclass(frozen=True)
class Scored:
    """One attack's scores, which must owe nothing to ``is_in``. Lower means "member"."""

    scores: Floats
    is_in: Mask
    # The chance that each had of being in.
    share: float
    # The most people who go in or out together. Their epsilons add up.
    together: int = 1
    # Whether who is in was drawn here. A given holdout may hold a few people unlike any member,
    # whom a guess of "out" would get right without any leak.
    is_dealt: bool = True

    @classmethod
    def of_people(cls, scores: Floats, is_in: Mask, households: Ints | None) -> "Scored":
        """Return one score for each household, the lowest."""
        if households is None:
            return cls(scores, is_in, float(is_in.mean()))
        order = np.argsort(scores, kind="stable")
        _units, firsts, sizes = np.unique(households[order], return_index=True, return_counts=True)
        rows = order[firsts]
        return cls(scores[rows], is_in[rows], float(is_in[rows].mean()), int(sizes.max()))


@dataclass(frozen=True)
class _Guesses:
    made: int
    right: int
    # The chance of each being right, if the release tells nothing.
    chance: float
    scored: Scored


def weigh_claim(attacks: Sequence[Scored], epsilon: float, delta: float) -> Epsilon:
    bound = lower_bound(attacks, delta)
    perfect = [replace(each, scores=(~each.is_in).astype(float)) for each in attacks]
    most = _best((g for each in perfect for g in _guesses(each)), _level(attacks), delta)
    return Epsilon(epsilon, delta, bound, bound > epsilon, max(most, bound))


def lower_bound(attacks: Sequence[Scored], delta: float) -> float:
    """Return the bound at 95%, corrected for every attack and threshold that was tried."""
    return _best((g for each in attacks for g in _guesses(each)), _level(attacks), delta)


def _level(attacks: Sequence[Scored]) -> float:
    """Count the thresholds that could be tried, so that the level owes nothing to the scores."""
    ladders = ((len(_ladder(len(each.scores))), each) for each in attacks)
    tries = sum(2 * n + (each.share == 0.5) if each.is_dealt else n for n, each in ladders)
    return significance.EPSILON / max(1, tries)


def _ladder(people: int) -> list[int]:
    """Return the numbers of guesses to try. Each doubles the last, until it is everyone."""
    return [
        _FEWEST_GUESSES << n
        for n in range(max(0, (people - 1) // _FEWEST_GUESSES).bit_length() + 1)
    ]


def _guesses(scored: Scored) -> Iterator[_Guesses]:
    """Yield guesses that the lowest scores are in, that the highest are out, and then both."""
    size = len(scored.scores)
    cuts = np.zeros(0, dtype=int)
    sides = [(-1, ~scored.is_in, 1 - scored.share)] if scored.is_dealt else []
    for sign, truth, chance in (*sides, (1, scored.is_in, scored.share)):
        order = np.argsort(sign * scored.scores, kind="stable")
        right = np.cumsum(truth[order])
        # A threshold never falls among equal scores.
        cuts = np.flatnonzero(np.diff(scored.scores[order])) + 1
        places = np.unique(cuts.searchsorted(_ladder(size), "right")) - 1
        for made in cuts[places[places >= 0]].tolist():
            yield _Guesses(made, int(right[made - 1]), chance, scored)
    if scored.is_dealt and scored.share == 0.5 and len(cuts):
        cut = int(cuts[abs(cuts - size / 2).argmin()])
        inside = int(right[cut - 1])
        yield _Guesses(size, inside + (size - cut) - (int(right[-1]) - inside), 0.5, scored)


def _best(tried: Iterable[_Guesses], level: float, delta: float) -> float:
    best = 0.0
    for pure, guesses in sorted(((_pure(g, level), g) for g in tried), key=lambda pair: -pair[0]):
        # A delta only lowers a bound.
        if pure <= best:
            break
        best = max(best, _with_delta(guesses, pure, level, delta) if delta else pure)
    return best


def _pure(guesses: _Guesses, level: float) -> float:
    """Return the bound for a delta of 0, from Clopper and Pearson's on the right guesses."""
    if not (guesses.right and 0 < guesses.chance < 1):
        return 0.0
    least = special.betaincinv(guesses.right, guesses.made - guesses.right + 1, level)
    return float(special.logit(least) - special.logit(guesses.chance)) / guesses.scored.together


def _with_delta(guesses: _Guesses, most: float, level: float, delta: float) -> float:
    people, together = len(guesses.scored.scores), guesses.scored.together

    def excess(epsilon: float) -> float:
        accuracy = special.expit(special.logit(guesses.chance) + together * epsilon)
        tails = scipy.stats.binom.sf(np.arange(guesses.right - 1, -2, -1), guesses.made, accuracy)
        slope = ((tails[1:] - tails[0]) / np.arange(1, guesses.right + 1)).max()
        of_group = delta * together * np.exp((together - 1) * epsilon)
        return float(tails[0] + 2 * people * of_group * slope - level)

    if excess(0) >= 0:
        return 0.0
    return most if excess(most) <= 0 else float(scipy.optimize.brentq(excess, 0, most, xtol=1e-4))
