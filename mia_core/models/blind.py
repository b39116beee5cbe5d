"""Blind baselines. If they tell the two sets apart, an attack's success says nothing."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from scipy import sparse, special
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from mia_core.base.arrays import Floats, Mask
from mia_core.evidence.attack import FITTED_SPREAD
from mia_core.evidence.auc import Auc, estimate_auc
from mia_core.models.result import Baseline
from mia_core.texts.words import words

_FOLDS = 5
_MOST_OF_A_SET = 5_000


def by_words(texts: Sequence[str], is_member: Mask, seed: int) -> Baseline:
    rows = _sample(is_member, seed)
    chosen = [texts[row] for row in rows]
    bag = TfidfVectorizer(analyzer=_words_and_marks, sublinear_tf=True).fit_transform(chosen)
    lengths = np.log([[len(text)] for text in chosen])
    features = sparse.hstack([bag, sparse.csr_array(lengths - lengths.mean())], format="csr")
    return _learn("words", LogisticRegression(max_iter=1000), features, is_member[rows], seed)


def by_values(features: Floats, is_member: Mask, seed: int) -> Baseline:
    rows = _sample(is_member, seed)
    forest = ExtraTreesClassifier(30, min_samples_leaf=5, random_state=seed % 2**32)
    return _learn("values", forest, features[rows], is_member[rows], seed)


def by_reference(losses: Floats, is_member: Mask) -> Baseline:
    """``losses`` come from a model that saw neither set. Either set may be the easier one."""
    auc = estimate_auc(losses[is_member], losses[~is_member])
    folded = Auc(max(auc.value, 1 - auc.value), auc.standard_error)
    return Baseline("reference", len(losses), folded.value, folded.interval, 2 * _p_value(folded))


def _learn(
    method: Literal["words", "values"], learner: Any, features: Any, is_member: Mask, seed: int
) -> Baseline:
    folds = StratifiedKFold(_FOLDS, shuffle=True, random_state=seed % 2**32)
    scores = cross_val_predict(learner, features, is_member, cv=folds, method="predict_proba")[:, 0]
    auc = estimate_auc(scores[is_member], scores[~is_member])
    auc = Auc(auc.value, FITTED_SPREAD * auc.standard_error)
    return Baseline(method, len(scores), auc.value, auc.interval, _p_value(auc))


def _p_value(auc: Auc) -> float:
    return float(special.ndtr((0.5 - auc.value) / max(auc.standard_error, 1e-9)))


def _sample(is_member: Mask, seed: int) -> list[int]:
    rng = np.random.default_rng(seed)
    sets = (np.flatnonzero(side) for side in (is_member, ~is_member))
    return [int(row) for rows in sets for row in rng.permutation(rows)[:_MOST_OF_A_SET]]


def _words_and_marks(text: str) -> list[str]:
    """Layout moves a model's loss as much as vocabulary does."""
    marks = re.findall(r"[^\w ]|  +|^ | $", text)
    return [*words(text), *marks, f"lower={text.islower()}", f"upper={text.isupper()}"]
