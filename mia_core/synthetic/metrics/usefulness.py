"""How much of the members' statistics a release keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.arrays import Array, Floats
from mia_core.base.cores.threads import in_threads, single_threaded_blas
from mia_core.space.encoding import Scale
from mia_core.synthetic.metrics.features import MOST_FEATURES, common_levels
from mia_core.synthetic.metrics.fidelity import Fidelity, measure_fidelity
from mia_core.synthetic.metrics.prediction import Prediction
from mia_core.synthetic.metrics.statistics import Statistic, column_statistics
from mia_core.tables.table import Study, Table

# No release whose usefulness is under this is offered as a good one.
LEAST_USEFUL = 20
_BINS = 10
_ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class ColumnDistance:
    column: str
    hellinger: float


@dataclass(frozen=True)
class Usefulness:
    """``score`` is the weakest aspect. In a report without ``statistics``, it is ``likeness``."""

    score: float
    columns: tuple[ColumnDistance, ...]
    # The mean absolute change of the correlation between two columns.
    correlation_change: float | None
    # The mean ratio of the quantities' standard deviations, release over members.
    spread_kept: float | None
    prediction: Prediction | None = None
    # None in a report from before it was measured.
    fidelity: Fidelity | None = None
    statistics: tuple[Statistic, ...] | None = None

    @property
    def overall(self) -> float:
        return self.fidelity.overall if self.fidelity else self.score

    @property
    def likeness(self) -> float:
        """100 times one minus the mean Hellinger distance of the columns."""
        return 100 * (1 - float(np.mean([column.hellinger for column in self.columns])))

    @property
    def shifts(self) -> list[Statistic]:
        """The largest first."""
        shifted = (each for each in self.statistics or () if each.shift)
        return sorted(shifted, key=lambda each: -(each.shift or 0))

    def predicting(self, prediction: Prediction) -> "Usefulness":
        fidelity = self.fidelity and self.fidelity.with_prediction(prediction)
        score = fidelity.overall if fidelity else self.score
        return replace(self, score=score, prediction=prediction, fidelity=fidelity)


def measure_usefulness(
    members: Table, release: Table, statistics: tuple[Statistic, ...] = ()
) -> Usefulness:
    """A column that the release lacks is at distance 1."""
    kept = members.select(release.columns)
    distances = dict.fromkeys(members.columns, 1.0) | {
        name: hellinger(cells, release.columns[name]) for name, cells in kept.columns.items()
    }
    shift = max((each.shift or 0 for each in statistics), default=0)
    fidelity = measure_fidelity(members, release, list(distances.values()), shift)
    return Usefulness(
        score=fidelity.overall,
        columns=tuple(
            ColumnDistance(*item) for item in sorted(distances.items(), key=lambda d: -d[1])
        ),
        correlation_change=_correlation_change(kept, release),
        spread_kept=_spread_kept(kept, release),
        fidelity=fidelity,
        statistics=statistics,
    )


def usefulness_of(study: Study) -> Usefulness:
    """Return that of the study's release.

    It is set against the members as they are, so that a coarser release pays for it. Its statistics
    are those of the members as they were compared, so that a band of ages is no shift.
    """
    found = []
    for rows in study.people.tables if study.people else (study,):
        if (release := rows.tables["synthetic"]).columns:
            people = None if isinstance(rows, Study) else rows.owners["members"]
            statistics = column_statistics(rows.tables["members"], release, study, people)
            found.append(measure_usefulness(rows.real["members"], release, statistics))
    return _merged(found)


def _merged(tables: Sequence[Usefulness]) -> Usefulness:
    """Of linked tables: every column counts alike, and the fidelity is the worst table's."""
    if len(tables) == 1:
        return tables[0]

    def mean(figures: list[float | None]) -> float | None:
        known = [figure for figure in figures if figure is not None]
        return float(np.mean(known)) if known else None

    columns = sorted(
        (column for table in tables for column in table.columns), key=lambda c: -c.hellinger
    )
    worst = min(tables, key=lambda table: table.score)
    return Usefulness(
        worst.score,
        tuple(columns),
        mean([table.correlation_change for table in tables]),
        mean([table.spread_kept for table in tables]),
        fidelity=worst.fidelity,
        statistics=tuple(each for table in tables for each in table.statistics or ()),
    )


def hellinger(real: Array, released: Array) -> float:
    """Quantities are cut at the members' deciles. A gap is a bin of its own."""
    if real.dtype.kind == "f":
        known = real[~np.isnan(real)]
        cuts = np.arange(1, _BINS) / _BINS
        edges = np.unique(np.quantile(known, cuts, method="lower")) if len(known) else known
        real, released = (
            np.where(np.isnan(cells), 0, 1 + edges.searchsorted(cells))
            for cells in (real, released)
        )
    size = max(real.max(), released.max()) + 1
    p, q = (np.bincount(codes, minlength=size) / len(codes) for codes in (real, released))
    return float(np.sqrt(((np.sqrt(p) - np.sqrt(q)) ** 2).sum() / 2))


def _spread_kept(members: Table, release: Table) -> float | None:
    ratios = []
    for name, real in members.quantities.items():
        if scale := Scale.fit(real):
            spreads = [
                scale.apply(cells[~np.isnan(cells)]).std() if not np.isnan(cells).all() else 0.0
                for cells in (real, release.columns[name])
            ]
            ratios.append(spreads[1] / spreads[0])
    return float(np.mean(ratios)) if ratios else None


def _correlation_change(members: Table, release: Table) -> float | None:
    """Pearson's, between quantities and the indicators of each category's commonest levels."""
    owners: list[str] = []
    features: list[tuple[Array, Array]] = []
    for name, real in members.columns.items():
        released = release.columns[name]
        if real.dtype.kind == "i":
            found = [(real == level, released == level) for level in common_levels(real)]
        else:
            scale = Scale.fit(real)
            found = [(scale.apply(real), scale.apply(released))] if scale else []
        features += found
        owners += [name] * len(found)
        if len(features) >= MOST_FEATURES:
            break
    across = np.array(owners)[:, None] != np.array(owners)
    if not across.any():
        return None
    # BLAS's own threads wait on each other for most of the time when the machine is busy.
    with single_threaded_blas():
        before, after = in_threads(_correlations, zip(*features, strict=True))
    return float(np.abs(after - before)[across].mean())


def _correlations(features: Sequence[Array]) -> Floats:
    """A feature that does not vary is correlated with nothing."""
    means = np.array([feature.mean() for feature in features])
    products = np.zeros((len(features), len(features)))
    for start in range(0, len(features[0]), _ROWS_AT_ONCE):
        centred = np.column_stack([f[start : start + _ROWS_AT_ONCE] for f in features]) - means
        products += centred.T @ centred
    norms = np.maximum(np.sqrt(products.diagonal()), 1e-9)
    return np.asarray(products / norms / norms[:, None])
