"""An attack on generators that hand out real values again, as trees and bootstraps do."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, special

from mia_core.base.arrays import (
    Floats,
    Ints,
    by_blocks,
    first_rows,
    group_equal_rows,
    places_among,
)
from mia_core.base.cores.threads import in_threads
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.tables.table import comparable

# A value that more candidates hold says next to nothing about any one of them.
_MOST_HOLDERS = 20
_FEWEST_RARE_VALUES = 10
_REUSE_RATES = (0.0, 0.03, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.95, 0.995)
_MOST_CONTEXT_COLUMNS = 30
_MOST_LINKS_FITTED = 10_000
_CONTROLS = 12
_ROUNDS = 5
_MOST_STEPS = 30


@dataclass
class _Links:
    """For one column, each pair of a candidate and a synthetic row that share a rare value."""

    name: str
    share: float
    candidate: Ints
    released: Ints
    # How often a member's value is expected in the release, for each candidate with a rare one.
    expected: Floats
    # The same for each link, and how often the value would be there without any member holding it.
    strength: Floats
    background: Floats


@attack(
    "candidates",
    later("Value reuse"),
    later("Looks for the person's rare exact values, in rows that resemble them."),
)
def value_reuse(knowledge: AttackerKnowledge) -> Scores:
    found = in_threads(
        lambda name: _link(knowledge, name),
        knowledge.candidates.columns,
        rows=len(knowledge.candidates),
    )
    columns = [links for links in found if links]
    odds = _reuse_by_column(knowledge, columns)
    by_column = {name: -values for name, values in odds.items()}
    total = sum(odds.values(), np.zeros(len(knowledge.candidates)))
    return Scores(-total, by_column, reuse_shares={links.name: links.share for links in columns})


def _reuse_by_column(knowledge: AttackerKnowledge, columns: list[_Links]) -> dict[str, Floats]:
    """For each column that reuses values, every candidate's log odds of being a member.

    Candidates who share a value compete to explain it, over a few rounds of belief propagation.
    """
    rng = np.random.default_rng(knowledge.seed)
    for links in sorted(columns, key=lambda c: -c.expected.sum())[:_MOST_CONTEXT_COLUMNS]:
        links.strength *= _resemblance(knowledge, links, rng)

    total = np.full(len(knowledge.candidates), special.logit(knowledge.member_share))
    odds = {links.name: np.zeros(len(total)) for links in columns}
    for _ in range(_ROUNDS):
        for links in columns:
            total -= odds[links.name]
            claims = special.expit(total)[links.candidate] * links.strength
            rivals = np.maximum(np.bincount(links.released, claims)[links.released] - claims, 0)
            gains = np.log1p(links.strength / (rivals + links.background))
            odds[links.name] = np.bincount(links.candidate, gains, len(total)) - links.expected
            total += odds[links.name]
    return odds


def _link(knowledge: AttackerKnowledge, name: str) -> _Links | None:
    real, released = (
        comparable(t.columns[name]) for t in (knowledge.candidates, knowledge.release)
    )
    values = np.unique(real[real == real])
    if len(values) < _FEWEST_RARE_VALUES:
        return None
    places = places_among(real, values), places_among(released, values)
    holders, uses = (np.bincount(each, minlength=len(values) + 1)[:-1] for each in places)
    # A value that the release repeats without end is a default, not a memory.
    size_ratio = max(1, len(released) / len(real))
    rare = np.flatnonzero((holders <= _MOST_HOLDERS) & (uses <= 3 * _MOST_HOLDERS * size_ratio))
    if len(rare) < _FEWEST_RARE_VALUES or not uses[rare].any():
        return None
    least = _share_too_familiar(holders, int(uses.sum()), int((released == released).sum()))
    crowding = _crowding(holders)[rare]
    shares = [least, *(rate for rate in _REUSE_RATES if rate > least)]
    if knowledge.reuse_shares is not None:
        shares = [knowledge.reuse_shares.get(name, 0)]
    share, rate, background = _fit_reuse(holders[rare], uses[rare], crowding, shares, knowledge)
    if rate == 0:
        return None
    among_rare = np.full(len(values) + 1, len(rare))
    among_rare[rare] = np.arange(len(rare))
    ours, theirs = (among_rare[each] for each in places)
    pairs = sparse.coo_array(_holding(ours, len(rare)).T @ _holding(theirs, len(rare)))
    by_candidate = np.append(background, 0)[ours]
    return _Links(
        name=name,
        share=share,
        candidate=pairs.row,
        released=pairs.col,
        expected=np.where(by_candidate > 0, rate, 0.0),
        strength=np.full(pairs.nnz, rate),
        background=by_candidate[pairs.row],
    )


def _holding(places: Ints, count: int) -> "sparse.csr_array[np.float64]":
    """One row for each of ``count`` values, marking the cells that hold it."""
    rows = np.flatnonzero(places < count)
    return sparse.csr_array((np.ones(len(rows)), (places[rows], rows)), (count, len(places)))


def _crowding(holders: Ints) -> Floats:
    """How many candidates hold each of the next few values, on average."""
    window = np.array([1.0] * 5 + [0.0] + [1.0] * 5)
    sums, counts = (np.convolve(row, window)[5:-5] for row in (holders, np.ones(len(holders))))
    return np.asarray(sums / counts)


def _share_too_familiar(holders: Ints, familiar: int, released: int) -> float:
    """A floor on reuse, from how rarely the release holds a value that no candidate has.

    Fresh values are new about as often as a candidate's value is unique (Good-Turing). This sees
    values that are handed out exactly once, which the likelihood takes for chance.
    """
    unique = int((holders == 1).sum())
    if unique == 0:
        return 0.0
    expected = released * unique / holders.sum()
    share = 1 - (released - familiar) / expected
    is_clear = share > 3 * np.sqrt(1 / expected + 1 / unique)
    return float(min(share, _REUSE_RATES[-1])) if is_clear else 0.0


def _fit_reuse(
    holders: Ints, uses: Ints, crowding: Floats, shares: list[float], knowledge: AttackerKnowledge
) -> tuple[float, float, Floats]:
    """Splits the release's uses of rare values between reuse and chance, by maximum likelihood.

    No label is needed: under reuse a value is either absent or repeated, and chance is smoother.
    """
    members = np.arange(holders.max() + 1)
    # Most values have the same counts as many others, so each kind is weighed once.
    drawn = np.arange(0, len(holders), 1 + len(holders) // 5_000)
    kinds = group_equal_rows((counts[drawn] for counts in (holders, uses, crowding)), len(drawn))
    sample, repeats = drawn[first_rows(kinds)], np.bincount(kinds)
    # How many of a value's holders are members is binomial.
    inside, others = knowledge.member_share, (members[:, None] - members).clip(0)
    chances = special.binom(members[:, None], members) * inside**members * (1 - inside) ** others
    with np.errstate(divide="ignore"):
        prior = np.log(np.tril(chances))[holders[sample]]
    fits = []
    for share in shares:
        rate = share * uses.sum() / (knowledge.member_share * holders.sum())
        background = (1 - share) * uses.sum() * crowding / crowding.sum()
        means = rate * members + background[sample, None]
        joint = prior + uses[sample, None] * np.log(means) - means
        most = joint.max(axis=1)
        likelihoods = most + np.log(np.exp(joint - most[:, None]).sum(axis=1))
        fits.append((likelihoods @ repeats, share, float(rate), background))
    return max(fits, key=lambda fit: fit[0])[1:]


def _resemblance(knowledge: AttackerKnowledge, links: _Links, rng: np.random.Generator) -> Floats:
    """How much likelier each link is than a random one, from the other columns.

    A value goes to rows like its owner's. Which columns count is learnt by telling linked pairs
    from random pairs.
    """
    others = [
        name for name in (*knowledge.ranks, *knowledge.candidates.categories) if name != links.name
    ]
    if not others:
        return np.ones(len(links.candidate))
    context = [others[i] for i in rng.permutation(len(others))[:_MOST_CONTEXT_COLUMNS]]

    def gaps(name: str, candidate: Ints, released: Ints) -> Floats:
        if name in knowledge.ranks:
            return np.asarray(
                abs(knowledge.ranks[name][0][candidate] - knowledge.ranks[name][1][released])
            )
        differs = (
            knowledge.candidates.columns[name][candidate]
            != knowledge.release.columns[name][released]
        )
        return np.asarray(0.3 * differs)

    fitted = rng.permutation(len(links.candidate))[:_MOST_LINKS_FITTED]
    candidate = np.tile(links.candidate[fitted], 2)
    released = np.append(
        links.released[fitted], rng.integers(len(knowledge.release), size=len(fitted))
    )
    # A link that has many rivals is less likely to be the true one.
    trust = np.tile(1 / np.bincount(links.released)[links.released[fitted]], 2)
    features = np.column_stack([gaps(name, candidate, released) for name in context])
    found = _logistic_slopes(features, np.repeat([1, 0], len(fitted)), trust)
    # False links dilute the fit, so its slopes are too flat.
    slopes = {name: 1.5 * s for name, s in zip(context, found, strict=True) if s < 0}

    def closeness(candidate: Ints, released: Ints) -> Floats:
        terms = (slope * gaps(name, candidate, released) for name, slope in slopes.items())
        return np.exp(sum(terms, np.zeros(released.shape)))

    linked, places = np.unique(links.candidate, return_inverse=True)
    sizes = len(knowledge.release), len(knowledge.candidates)
    draws = np.column_stack(
        [rng.integers(sizes[0], size=sizes[1])[linked] for _ in range(_CONTROLS)]
    )
    usual = 1e-12 + by_blocks(lambda *pairs: closeness(*pairs).sum(axis=1), linked[:, None], draws)
    return np.asarray(closeness(links.candidate, links.released) * _CONTROLS / usual[places])


def _logistic_slopes(features: Floats, labels: Ints, weights: Floats) -> Floats:
    """Return those of scikit-learn's default model, whose checks take longer than the fit."""
    design = np.column_stack([np.ones(len(features)), features])
    penalty, found = np.diag(np.append(0, np.ones(features.shape[1]))), np.zeros(design.shape[1])
    for _ in range(_MOST_STEPS):
        chances = special.expit(design @ found)
        curvature = (design.T * (weights * chances * (1 - chances))) @ design + penalty
        step = np.linalg.solve(
            curvature, design.T @ (weights * (labels - chances)) - penalty @ found
        )
        found += step
        if abs(step).max() < 0.01:
            break
    return found[1:]
