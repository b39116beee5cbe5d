"""The attack of someone who already knows the truth about part of the candidates."""

import numpy as np
from scipy import special

from mia_core.base.arrays import Floats, Mask, mid_ranks
from mia_core.base.i18n import later
from mia_core.evidence.attack import AttackKind

COMBINED = AttackKind(
    "combined",
    "labels",
    later("Combined"),
    later("Learns from known cases how to weigh all the others."),
)
_FOLDS = 5
# One dealing into folds moves the tail by chance, so many are averaged: fewer as the fits steady.
_DEALINGS = (4, 40)
_ROWS_DEALT = 60_000
_PENALTY = 30.0
_MOST_STEPS = 60


def combined(scores: list[Floats], is_member: Mask, seed: int) -> Floats:
    """A logistic regression on the other attacks. Each row is scored by fits that never saw it."""
    ranks = np.column_stack([mid_ranks(each) for each in scores]) / (len(is_member) + 1)
    return cross_fitted(ranks, is_member, _folds(is_member, np.random.default_rng([seed, 5])))


def cross_fitted(ranks: Floats, is_member: Mask, is_left_out: Mask) -> Floats:
    """One fit for each column of ``is_left_out``, which scores the rows that it left out."""
    # The logarithm lets the fit weigh the most suspicious rows apart from the rest.
    features = np.hstack([special.ndtri(ranks), np.log(ranks)])
    features -= features.mean(axis=0)
    slopes = _fit(features, is_member, ~is_left_out)
    # Without the intercepts, which would only tell the folds apart.
    return np.asarray(-(features @ slopes * is_left_out).sum(axis=1))


def _folds(is_member: Mask, rng: np.random.Generator) -> Mask:
    """One column for each fold of each dealing. Every fold keeps the share of members."""
    dealings = int(np.clip(_ROWS_DEALT // len(is_member), *_DEALINGS))
    places = np.argsort(is_member + rng.random((dealings, len(is_member))), axis=1).argsort(axis=1)
    return np.hstack([dealt[:, None] % _FOLDS == np.arange(_FOLDS) for dealt in places])


def _fit(features: Floats, is_member: Mask, is_fitted: Mask) -> Floats:
    """The slopes of all the folds at once, each from zero, by Böhning's fixed bound on the Hessian.

    Hundreds of separate fits would take longer than all the other attacks.
    """
    design = np.column_stack([np.ones(len(features)), features])
    penalty = np.diag(np.append(0, np.full(features.shape[1], _PENALTY)))
    step = np.linalg.inv((1 - 1 / _FOLDS) * design.T @ design / 4 + penalty)
    weights = before = np.zeros((design.shape[1], is_fitted.shape[1]))
    labels = is_member[:, None] - 1.0
    for count in range(_MOST_STEPS):
        # Nesterov's momentum makes up for the bound, which is loose where an attack is sure.
        weights, before = weights + count / (count + 3) * (weights - before), weights
        # In place, this is the label less its chance.
        errors = np.exp(np.minimum(design @ weights, 700))
        errors += 1
        np.reciprocal(errors, out=errors)
        errors += labels
        errors *= is_fitted
        weights += (change := step @ (design.T @ errors - penalty @ weights))
        if abs(change).max() < 1e-3:
            break
    return weights[1:]
