"""Measures a release at each value of ``ncp``, once."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mia_core.base.cores.once import kept_in
from mia_core.base.cores.threads import in_threads
from mia_core.base.findings import Finding
from mia_core.base.options import Ncp
from mia_core.evidence.auc import Rate, estimate_auc
from mia_core.evidence.roc import full_roc
from mia_core.evidence.shareable.histogram import histograms
from mia_core.space.points import Points
from mia_core.space.projection import Projection
from mia_core.synthetic.metrics.closeness import measure_closeness
from mia_core.synthetic.metrics.distances import (
    Distances,
    normalised_distances,
    opposite_distances,
    raw_distances,
)
from mia_core.synthetic.metrics.hidden_rate import measure_concealment
from mia_core.synthetic.metrics.view import VARIANTS, ByVariant, Curves, View
from mia_core.synthetic.population import Population
from mia_core.synthetic.sampling import RowSample, draw_sample
from mia_core.tables.table import Part, Study

# In points of protection. A smaller gap changes no reader's conclusion.
_NOTABLE_GAP = 5


class Views:
    """On a large table, ``whole`` is whether the rates are those of every row or of a sample."""

    def __init__(
        self, study: Study, population: Population, *, is_paired: bool, quick: bool
    ) -> None:
        self._population, self._is_paired, self._is_quick = population, is_paired, quick
        # With no column matched there is no rate to measure, as when there is no holdout.
        self._tables = {
            p: t for p, t in study.tables.items() if study.is_compared or p != "holdout"
        }
        # Hidden Rate and the closest distances are about rows, where the release has no people.
        self._rows = None if study.member_rows is study.tables["members"] else study.member_rows
        sizes = len(self._tables["members"]), len(self._tables.get("holdout", ()))
        self._sample = draw_sample(*sizes, population.seed)
        self._rates: dict[tuple[Ncp, bool], View] = {}
        self._complete: dict[tuple[Ncp, bool], View] = {}

    def capped(self, ncp: Ncp) -> Ncp:
        space = self._population.space
        return "all" if space.components(ncp) == space.rank else ncp

    def has_rates(self, ncp: Ncp) -> bool:
        return self._key(ncp, True) in self._rates

    def is_complete(self, ncp: Ncp, *, whole: bool) -> bool:
        return self._key(ncp, whole) in (self._rates if self._is_quick else self._complete)

    def rates(self, ncp: Ncp) -> View:
        """Return the protection rates, Hidden Rate and cloaking, without their companions."""
        key, space = self._key(ncp, True), self._population.space
        return kept_in(self._rates, key, lambda: self._measure(key, self._points(space, key[0])))

    def complete(self, ncp: Ncp, *, whole: bool = True) -> View:
        """Return the rates and, unless the assessment is quick, their companions."""
        if self._is_quick:
            return self.rates(ncp)
        key = self._key(ncp, whole)
        return kept_in(
            self._complete, key, lambda: self._with_pooled_rate(self._with_closeness(key))
        )

    def _key(self, ncp: Ncp, whole: bool) -> tuple[Ncp, bool]:
        return self.capped(ncp), whole or self._sample is None

    def _points(self, space: Projection, ncp: Ncp) -> dict[Part, Points]:
        return {part: space.for_search(table, ncp) for part, table in self._tables.items()}

    def _member_rows(self, points: Mapping[Part, Points], ncp: Ncp) -> Points:
        return (
            self._population.space.for_search(self._rows, ncp) if self._rows else points["members"]
        )

    def _measure(self, key: tuple[Ncp, bool], points: Mapping[Part, Points]) -> View:
        ncp, space = key[0], self._population.space
        sample, scores, concealment = None if key[1] else self._sample, None, None
        if sample is None:
            in_threads(lambda each: each.tree, points.values())
        if "holdout" in points:
            opposite = self._population.opposite(ncp, points["members"], points["holdout"], sample)
            scores = _scores(points, sample, opposite)
        if self._is_paired:
            members = self._member_rows(points, ncp)
            rows = sample.members * len(members) // len(points["members"]) if sample else None
            members = members if rows is None else members.take(rows)
            to_nearest = scores.raw.members if scores and self._rows is None else None
            concealment = measure_concealment(members, points["synthetic"], to_nearest, rows)
        return View(
            ncp=ncp,
            components=space.components(ncp),
            variance_kept=space.variance_kept(ncp),
            mia=_rates(scores) if scores else None,
            curves=_both_curves(scores) if scores else None,
            hidden_rate=concealment.hidden_rate if concealment else None,
            local_cloaking=concealment.local_cloaking if concealment else None,
            findings=(Finding("view_sampled", sample.sizes),) if sample else (),
        )

    def _with_closeness(self, key: tuple[Ncp, bool]) -> View:
        # Points are too large to keep, so all that needs them is measured in one go.
        points = self._points(self._population.space, key[0])
        view = kept_in(self._rates, key, lambda: self._measure(key, points))
        members = self._member_rows(points, key[0])
        holdout, release = points.get("holdout"), points["synthetic"]
        if self._sample:
            drawn = np.random.default_rng(self._population.seed).permutation(len(release))
            release = release.take(drawn[: len(self._sample.members)])
            holdout = holdout and holdout.take(self._sample.holdout)
        return replace(
            view,
            synthetic_closeness=measure_closeness(release, members),
            holdout_closeness=measure_closeness(holdout, members) if holdout else None,
        )

    def _with_pooled_rate(self, view: View) -> View:
        if view.mia is None:
            return view
        points = self._points(self._population.candidates.projection, view.ncp)
        real = points["members"], points["holdout"]
        opposite = opposite_distances(*real, self._population.seed, self._sample)
        pooled = _rates(_scores(points, self._sample, opposite))
        disagreements = _disagreements(view.mia, pooled, bool(self._sample))
        return replace(view, pooled_mia=pooled, findings=view.findings + disagreements)


def _scores(
    points: Mapping[Part, Points], sample: RowSample | None, opposite: Distances
) -> ByVariant[Distances]:
    members, holdout = points["members"], points["holdout"]
    if sample:
        members, holdout = members.take(sample.members), holdout.take(sample.holdout)
    raw = raw_distances(members, holdout, points["synthetic"])
    return ByVariant(raw, normalised_distances(raw, opposite))


def _rates(scores: ByVariant[Distances]) -> ByVariant[Rate]:
    pairs = scores.raw, scores.normalised
    return ByVariant(*in_threads(lambda s: estimate_auc(s.members, s.holdout).rate, pairs))


def _both_curves(scores: ByVariant[Distances]) -> ByVariant[Curves]:
    return ByVariant(*in_threads(_curves, (scores.raw, scores.normalised)))


def _curves(scores: Distances) -> Curves:
    pair = scores.members, scores.holdout
    return Curves(full_roc(*pair).thinned(), histograms(*pair))


def _disagreements(
    headline: ByVariant[Rate], pooled: ByVariant[Rate], is_sampled: bool
) -> tuple[Finding, ...]:
    """Return a finding if axes fitted on the members alone give another rate than pooled ones."""
    findings = []
    for variant in VARIANTS:
        rate, other = headline[variant], pooled[variant].protection
        is_outside = not rate.interval[0] <= other <= rate.interval[1]
        if is_sampled:
            low, high = pooled[variant].interval
            is_outside = is_outside and not low <= rate.protection <= high
        if is_outside and abs(other - rate.protection) >= _NOTABLE_GAP:
            values = {"variant": variant, "protection": rate.protection, "pooled": other}
            findings.append(Finding("spaces_disagree", values))
    return tuple(findings)
