"""The measurements made at one value of ``ncp``."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from mia_core.base.findings import Finding
from mia_core.base.options import Ncp
from mia_core.base.threads import in_threads
from mia_core.evidence.auc import Rate, estimate_auc
from mia_core.evidence.histogram import histograms
from mia_core.evidence.roc import roc_curve
from mia_core.space.neighbours import suits_a_tree
from mia_core.space.points import Points
from mia_core.space.projection import Projection
from mia_core.synthetic.metrics.closeness import measure_closeness
from mia_core.synthetic.metrics.distances import (
    Scores,
    normalised_scores,
    opposite_distances,
    raw_scores,
)
from mia_core.synthetic.metrics.hidden_rate import measure_concealment
from mia_core.synthetic.metrics.view import VARIANTS, ByVariant, Curves, View
from mia_core.synthetic.sampling import Targets
from mia_core.tables.table import Part, Table

# In points of protection. A smaller gap changes no reader's conclusion.
_NOTABLE_GAP = 5


def quick_view(
    tables: Mapping[Part, Table],
    space: Projection | None,
    *,
    ncp: Ncp,
    seed: int,
    paired: bool,
    opposite: Scores | None = None,
    targets: Targets | None = None,
) -> View:
    """On every row, or on ``targets``. ``space`` and ``opposite`` are computed unless given."""
    space = space or Projection(tables["members"])
    points = _project(tables, space, ncp)
    if targets is None:
        in_threads(Points.tree, filter(suits_a_tree, points.values()))
    scores = _scores(points, seed, targets, opposite) if "holdout" in points else None
    concealment = None
    if paired:
        rows = targets.members if targets else None
        members = points["members"] if rows is None else points["members"].take(rows)
        to_nearest = scores.raw.members if scores else None
        concealment = measure_concealment(members, points["synthetic"], to_nearest, rows)
    return View(
        ncp=ncp,
        components=space.components(ncp),
        variance_kept=space.variance_kept(ncp),
        mia=_rates(scores) if scores else None,
        curves=ByVariant(*in_threads(_curves, (scores.raw, scores.normalised))) if scores else None,
        hidden_rate=concealment.hidden_rate if concealment else None,
        local_cloaking=concealment.local_cloaking if concealment else None,
        findings=(Finding("view_sampled", targets.sizes),) if targets else (),
    )


def complete_view(
    view: View,
    tables: Mapping[Part, Table],
    spaces: tuple[Projection, Projection | None],
    seed: int,
    targets: Targets | None,
) -> View:
    """Adds the companions. ``spaces`` are the members' own and the pooled one."""
    space, pooled_space = spaces
    pooled = None
    if pooled_space:
        pooled = _rates(_scores(_project(tables, pooled_space, view.ncp), seed, targets))
    if targets:
        count = len(tables["synthetic"])
        drawn = np.random.default_rng(seed).permutation(count)[: len(targets.members)]
        rows = {"holdout": targets.holdout, "synthetic": drawn}
        tables = {p: t.take(rows[p]) if p in rows else t for p, t in tables.items()}
    points = _project(tables, space, view.ncp)
    members, holdout = points["members"], points.get("holdout")
    disagreements = _disagreements(view.mia, pooled, bool(targets)) if view.mia and pooled else ()
    return replace(
        view,
        pooled_mia=pooled,
        synthetic_closeness=measure_closeness(points["synthetic"], members),
        holdout_closeness=measure_closeness(holdout, members) if holdout else None,
        findings=view.findings + disagreements,
    )


def _project(tables: Mapping[Part, Table], space: Projection, ncp: Ncp) -> dict[Part, Points]:
    return {part: space.project(table, ncp) for part, table in tables.items()}


def _scores(
    points: Mapping[Part, Points],
    seed: int,
    targets: Targets | None,
    opposite: Scores | None = None,
) -> ByVariant[Scores]:
    members, holdout = points["members"], points["holdout"]
    opposite = opposite or opposite_distances(members, holdout, seed, targets)
    if targets:
        members, holdout = members.take(targets.members), holdout.take(targets.holdout)
    raw = raw_scores(members, holdout, points["synthetic"])
    return ByVariant(raw, normalised_scores(raw, opposite))


def _rates(scores: ByVariant[Scores]) -> ByVariant[Rate]:
    pairs = scores.raw, scores.normalised
    return ByVariant(*in_threads(lambda s: estimate_auc(s.members, s.holdout).rate, pairs))


def _curves(scores: Scores) -> Curves:
    pair = scores.members, scores.holdout
    return Curves(roc_curve(*pair), histograms(*pair))


def _disagreements(
    headline: ByVariant[Rate], pooled: ByVariant[Rate], is_sampled: bool
) -> tuple[Finding, ...]:
    """Axes fitted on the members alone suit them better than outsiders, release or no release."""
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
