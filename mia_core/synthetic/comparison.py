"""Several releases against the same members and holdout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import combinations
from typing import Literal

import numpy as np

from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent
from mia_core.evidence.attack import Interval
from mia_core.evidence.difference import Contender, compare_attacks, holm
from mia_core.evidence.verdict import SIGNIFICANCE
from mia_core.synthetic.appraisal import Appraisal, appraise
from mia_core.synthetic.auditor import Auditor
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.usefulness import measure_usefulness
from mia_core.synthetic.sampling import sampling_notice
from mia_core.tables.table import Input, Part


@dataclass(frozen=True)
class Entry:
    name: str
    input: Input
    findings: tuple[Finding, ...]
    appraisal: Appraisal


@dataclass(frozen=True)
class Difference:
    """In points of protection against each release's strongest attack."""

    better: str
    worse: str
    gap: float
    interval: Interval
    # Corrected for the number of pairs.
    p_value: float
    is_clear: bool


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """``releases`` come safest first: by verdict, then by the strongest attack."""

    format: Literal[1] = 1
    kind: Literal["comparison"] = "comparison"
    version: str
    ncp: Ncp
    seed: int
    policy: Policy
    inputs: Mapping[Part, Input]
    releases: tuple[Entry, ...]
    differences: tuple[Difference, ...]


def appraise_release(auditor: Auditor, ncp: Ncp, policy: Policy, target: str | None) -> Appraisal:
    """For a release that the user brought. Its study must have a holdout."""
    study = auditor.study
    if not study.is_compared:
        raise InputError(
            "No column of {file} could be matched with a real one. Audit it alone first, and match "
            "its columns.",
            file=study.inputs["synthetic"].name or "synthetic",
        )
    # Against the members as they are, so that a coarser release pays for it.
    members, release = study.real["members"], study.tables["synthetic"]
    lost = [name for name in members.columns if name not in release.columns]
    task = PredictionTask(study, target, auditor.seed) if target and target not in lost else None
    usefulness = measure_usefulness(members, release, task)
    judgement = None if auditor.is_quick else auditor.judge.judge(policy)
    is_partial = any(entry.state == "untested" for entry in study.coverage)
    return replace(appraise(auditor.rates(ncp), usefulness, judgement), is_partial=is_partial)


def compare(
    auditors: Mapping[str, Auditor],
    *,
    ncp: Ncp,
    policy: Policy,
    target: str | None = None,
    progress: Progress = silent,
) -> Comparison:
    """The auditors share their members, holdout and seed, so their scores line up by person."""
    jobs = (Job(_examine, name, auditor, ncp, policy, target) for name, auditor in auditors.items())
    results = run_jobs(jobs, len(auditors), progress, _("Auditing each release"), locally="threads")
    examined = sorted(results, key=lambda found: _risk(found[0]))
    contenders = {entry.name: contender for entry, contender in examined}
    pairs = list(combinations(contenders, 2))
    gaps = [compare_attacks(contenders[better], contenders[worse]) for better, worse in pairs]
    corrected = holm(np.array([gap.p_value for gap in gaps])).tolist()
    first = next(iter(auditors.values()))
    return Comparison(
        version=version("mia-dashboard"),
        ncp=ncp,
        seed=first.seed,
        policy=policy,
        inputs={part: about for part, about in first.study.inputs.items() if part != "synthetic"},
        releases=tuple(entry for entry, _contender in examined),
        differences=tuple(
            Difference(*pair, gap.points, gap.interval, p_value, p_value < SIGNIFICANCE)
            for pair, gap, p_value in zip(pairs, gaps, corrected, strict=True)
        ),
    )


def distinct_name(name: str, taken: Mapping[str, object]) -> str:
    """Releases from different folders often have the same file name."""
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 3))
    return next(free for free in (name, *numbered) if free not in taken)


def _risk(entry: Entry) -> tuple[int, float]:
    order = ["pass", "inconclusive", "fail"].index(entry.appraisal.verdict or "inconclusive")
    return order, -entry.appraisal.privacy.protection if entry.appraisal.privacy else 0


def _examine(
    name: str, auditor: Auditor, ncp: Ncp, policy: Policy, target: str | None
) -> tuple[Entry, Contender]:
    appraisal = appraise_release(auditor, ncp, policy, target)
    campaign, attack = auditor.judge.campaign(), appraisal.strongest
    assert campaign
    assert attack
    findings = auditor.findings + sampling_notice(auditor.study, auditor.seed)
    scores, is_member = campaign.on_targets(attack.name), campaign.target_is_member
    entry = Entry(name, auditor.study.inputs["synthetic"], findings, appraisal)
    return entry, Contender(attack, scores[is_member], scores[~is_member])
