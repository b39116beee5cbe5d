"""Plays the negative control and, where it is needed, the release at the control's size."""

from dataclasses import replace
from typing import Any

import numpy as np

from mia_core.base.findings import Finding
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.excess import weigh_excess
from mia_core.evidence.p_values import design_effect
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.controls.look_alikes import count_look_alikes
from mia_core.synthetic.controls.result import Achieved, Control
from mia_core.synthetic.controls.studies import Cut, control_study, cut_members, matched_study
from mia_core.synthetic.controls.weighing import check_control


def control_alone(
    assessment: Assessment, known: tuple[str, ...] = (), progress: Progress = silent
) -> Control | None:
    """Return what the attacks achieve on the control, or None if the members are too few."""
    study, cut = assessment.study, _cut(assessment)
    if cut is None:
        return None
    shares = _reuse_shares(assessment, known, lambda _done, step: progress(0, step))

    def play() -> Control:
        households = study.real["members"].households
        return Control(
            **_achieved(assessment.beside(control_study(study, cut), shares), known, progress),
            cut="rows"
            if households is None
            else "household"
            if study.reading.household
            else "blocks",
            released=int(cut.released.sum()),
            members=int(cut.members.sum()),
            holdout=len(study.tables["holdout"]),
        )

    # Every release of a sweep faces the same real tables, and often the same control.
    return assessment.population.kept((known, int(cut.released.sum()), repr(shares)), play)


def play_control(
    assessment: Assessment,
    known: tuple[str, ...] = (),
    progress: Progress = silent,
    *,
    rests_on_few: bool = False,
) -> tuple[Control | None, list[Finding]]:
    """Return the control, if there is one, and what it says of the holdout.

    The release is played beside it if the holdout differs from the members.
    """
    study, population, cut = assessment.study, assessment.population, _cut(assessment)
    control = control_alone(assessment, known, stage(progress, 0, 0.6))
    if control is None or cut is None:
        return None, []

    def play_release() -> Achieved:
        tables = matched_study(study, cut, assessment.seed)
        matched = assessment.beside(tables, _reuse_shares(assessment, known, silent))
        return Achieved(**_achieved(matched, known, stage(progress, 0.6, 1)))

    if study.is_compared and not study.people:
        look_alikes = count_look_alikes(population.candidates, assessment.full_knowledge.linkage)
        control = replace(control, look_alikes=look_alikes)
    findings = check_control(control, rests_on_few=rests_on_few)
    if study.is_compared and any(
        finding.code == "holdout_differs" for finding in (*findings, *assessment.findings)
    ):
        control = replace(control, release=assessment.kept(("matched", known), play_release))
    said = {finding.code for finding in assessment.findings}
    return control, [finding for finding in findings if finding.code not in said]


def _cut(assessment: Assessment) -> Cut | None:
    return assessment.kept("cut", lambda: cut_members(assessment.study, assessment.population))


def _reuse_shares(
    assessment: Assessment, known: tuple[str, ...], progress: Progress
) -> dict[str, float] | None:
    """Return those of the release, whose attacks may still be running beside the control."""
    if not assessment.study.is_compared:
        return None
    game = assessment.unplayed_game(known)
    game.score(progress)
    return game.reuse_shares


def _achieved(assessment: Assessment, known: tuple[str, ...], progress: Progress) -> dict[str, Any]:
    def report(done: float, _step: str) -> None:
        progress(done, _("Running the control"))

    game = assessment.unplayed_game(known).run(report)
    is_member, excesses = game.is_member, []
    for is_copied in assessment.copied_people():
        hits = int(is_copied[is_member].sum()), int(is_copied[~is_member].sum())
        sizes = int(is_member.sum()), int(np.count_nonzero(~is_member))
        excesses.append(weigh_excess(hits, sizes, 1, design_effect(is_copied, game.households)))
    return {
        "p_value": game.p_value,
        "attacks": game.attacks,
        "copies": excesses[0],
        "near_copies": excesses[1],
    }
