"""The attack of someone who already knows the truth about part of the candidates."""

import numpy as np
import scipy
from scipy import special

from mia_core.base.arrays import Floats, Mask
from mia_core.base.i18n import later
from mia_core.base.scikit_learn import logistic_penalty
from mia_core.evidence.attack import AttackKind

COMBINED = AttackKind(
    "combined",
    "labels",
    later("Combined"),
    later("Learns from known cases how to weigh all the others."),
)
_FOLDS = 5


def combined(scores: list[Floats], is_member: Mask) -> Floats:
    """A logistic regression on the other attacks. Each row is scored by a fit that never saw it."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    ranks = scipy.stats.rankdata(np.column_stack(scores), axis=0) / (len(is_member) + 1)
    # The logarithm lets the fit weigh the most suspicious rows apart from the rest.
    features = np.hstack([special.ndtri(ranks), np.log(ranks)])
    features -= features.mean(axis=0)
    # The rows are already shuffled, and these folds each keep the share of members.
    odds = cross_val_predict(
        LogisticRegression(**logistic_penalty(0.3), max_iter=500),
        features,
        is_member,
        cv=_FOLDS,
        method="decision_function",
    )
    return -np.asarray(odds)
