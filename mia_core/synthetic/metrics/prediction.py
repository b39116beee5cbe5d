"""Whether a model learns as much from a release as from the members."""

from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Floats
from mia_core.base.errors import InputError
from mia_core.base.scikit_learn import IMPORTING
from mia_core.space.encoding import Scale
from mia_core.synthetic.metrics.regression import interval_overlap
from mia_core.tables.headers import find_name
from mia_core.tables.table import Study, Table

_MOST_CLASSES = 50
_MOST_INDICATORS = 20
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Prediction:
    """Scores on the holdout; ``metric`` is balanced_accuracy or r2."""

    target: str
    metric: str
    from_members: float
    # None when the release has no value for the target.
    from_release: float | None
    # What a guess without any column scores.
    chance: float = 0.0
    # Of a regression's intervals, from 0 to 1.
    overlap: float | None = None


class PredictionTask:
    """One random forest, trained on up to 20,000 seeded rows and tested on the holdout."""

    def __init__(self, study: Study, target: str, seed: int) -> None:
        compared = study.tables["members"].columns
        self._members = study.real["members"].select(compared)
        self._holdout = study.real["holdout"].select(compared)
        self._seed = seed
        file = study.inputs["members"].name or "members"
        self._target = find_name(target, list(self._members.columns), file)
        cells = self._members.columns[self._target]
        self._is_category = cells.dtype.kind == "i"
        classes = len(np.unique(cells)) if self._is_category else 0
        score = self._score(self._members) if classes <= _MOST_CLASSES and classes != 1 else None
        if score is None:
            raise InputError(
                "Column {column} of {file} cannot be predicted. Choose a quantity that varies, or "
                "a category of 2 to {most} levels, in a table that has other columns.",
                column=[self._target],
                file=file,
                most=_MOST_CLASSES,
            )
        self._from_members = score
        self._chance = 1 / len(np.unique(self._holdout.columns[self._target])) if classes else 0.0

    def evaluate(self, release: Table) -> Prediction:
        metric = "balanced_accuracy" if self._is_category else "r2"
        overlap: float | None = 0.0
        score = self._score(release)
        if score is not None:
            tables = self._with_target(self._members), self._with_target(release)
            overlap = interval_overlap(*tables, self._target)
        return Prediction(self._target, metric, self._from_members, score, self._chance, overlap)

    def _score(self, training: Table) -> float | None:
        with IMPORTING:
            from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
            from sklearn.metrics import r2_score, recall_score

        names = [name for name in training.columns if name != self._target]
        if not names or self._target not in training.columns:
            return None
        training, testing = self._with_target(training), self._with_target(self._holdout)
        if min(len(training), len(testing)) < 2:
            return None
        learnt, truth = training.columns[self._target], testing.columns[self._target]
        options = {"n_estimators": 60, "min_samples_leaf": 3, "random_state": self._seed % 2**32}
        if self._is_category:
            forest = RandomForestClassifier(class_weight="balanced", **options)
        elif scale := Scale.fit(self._members.columns[self._target]):
            forest = RandomForestRegressor(max_features=0.5, **options)
            learnt, truth = scale.apply(learnt), scale.apply(truth)
        else:
            return None
        forest.fit(self._features(training, names), learnt)
        guesses = forest.predict(self._features(testing, names))
        if self._is_category:
            return float(recall_score(truth, guesses, labels=np.unique(truth), average="macro"))
        return float(r2_score(truth, guesses))

    def _with_target(self, table: Table) -> Table:
        rows = np.flatnonzero(~np.isnan(table.columns[self._target]))
        return table.take(np.random.default_rng(self._seed).permutation(rows)[:_MOST_ROWS])

    def _features(self, table: Table, names: list[str]) -> Floats:
        blocks = [np.zeros(len(table))]
        for name in names:
            real, cells = self._members.columns[name], table.columns[name]
            if real.dtype.kind == "i":
                common = np.argsort(-np.bincount(real), kind="stable")[:_MOST_INDICATORS]
                blocks.append(cells[:, None] == common)
            elif scale := Scale.fit(real):
                blocks.append(np.where(np.isnan(cells), np.nan, scale.apply(cells)))
        return np.column_stack(blocks)
