"""The audit of several releases together. The whole is never safer than any of its parts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding, is_valid_test, with_effect
from mia_core.base.i18n import _
from mia_core.base.options import Ncp
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.attack import AttackEvidence
from mia_core.synthetic.appraisal import appraise_given, check_appraisable
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.audit import audit_release, with_verdict
from mia_core.synthetic.comparison import Entry
from mia_core.synthetic.controls.weighing import check_control
from mia_core.synthetic.exact_tests import judge_release
from mia_core.synthetic.judge import Judgement
from mia_core.synthetic.population import Population
from mia_core.synthetic.question import Question
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.together.pooling import added_up, pooled_studies
from mia_core.tables.table import Study


def audit_together(
    releases: Mapping[str, Assessment], ncp: Ncp, question: Question, progress: Progress = silent
) -> ReleaseAudit:
    """Return the first release's audit, with the verdict of all. A claim is about the first."""
    first, steps = next(iter(releases.values())), len(releases) + 2
    if "holdout" not in first.study.tables:
        raise InputError(
            "Judging releases together takes a holdout. Give one that none of them saw."
        )
    question = question.in_study(first.study)
    for assessment in releases.values():
        check_appraisable(assessment, question.known)
    result = audit_release(first, ncp, question, stage(progress, 0, 1 / steps))
    unclaimed, entries, carried = replace(question, epsilon=None, delta=0.0), [], list[Finding]()
    apart: list[AttackEvidence] = []
    largest, *others = pooled_studies({n: each.study for n, each in releases.items()}).items()
    stacks = [pool for pool in others if len(pool[0]) > 1]
    judge = partial(judge_release, tries=len(releases) + len(stacks) + 1)
    for done, (name, assessment) in enumerate(releases.items(), start=1):
        progress(done / steps, _("Auditing each release"))
        asked = question if assessment is first else unclaimed
        appraisal = appraise_given(assessment, ncp, asked, None)
        entries.append(
            Entry(name, assessment.study.inputs["synthetic"], assessment.findings, appraisal)
        )
        alone = judge(assessment, asked)
        carried += _carried(name, alone)
        apart += [replace(attack, name=f"{attack.name}:{name}") for attack in alone.attacks]
    for names, study in stacks:
        stacked = Assessment(study, seed=question.seed, provenance=Provenance((), is_paired=False))
        if is_valid_test(carried):
            found = judge(stacked, unclaimed, with_control=False)
            carried += _carried(" + ".join(names), found)
    step = stage(progress, 1 - 1 / steps, 1)
    joint = _joint(largest[1], releases.values(), question, carried)
    judgement = judge(joint, unclaimed, step, with_control=False)
    if (
        result.control
        and judgement.rests_on_few
        and (signs := check_control(result.control, rests_on_few=True))
    ):
        carried += signs
        joint = _joint(largest[1], releases.values(), question, carried)
        judgement = judge(joint, unclaimed, with_control=False)
    rows = len(joint.study.tables["synthetic"])
    is_valid = is_valid_test(carried)
    # A noisy release can dilute a leaky one, which the attacker may still read alone.
    attacks = judgement.attacks
    stronger = [each for each in apart if all(each.auc > other.auc for other in attacks)]
    attacks = (*attacks, *sorted(stronger, key=lambda each: each.auc)[-1:])
    said = Finding("judged_together", {"files": list(releases), "rows": rows})
    return replace(
        with_verdict(result, replace(judgement, attacks=attacks)),
        exposure=joint.exposure(question.policy, question.known) if is_valid else None,
        findings=(said, *result.findings, *with_effect(carried, "voids")),
        releases=tuple(entries),
    )


def _carried(name: str, alone: Judgement) -> Iterator[Finding]:
    """Yield what one release alone means for the whole, each with its own first reason."""

    def quoting(code: str, reason: Finding) -> Finding:
        return Finding(code, {"file": name, "code": reason.code, "values": reason.values})

    # A weak sign in the control only questions a Fail on a few people, and the whole may show more.
    is_weak = alone.control is not None and not check_control(alone.control)
    flaws = [
        f
        for f in with_effect(alone.findings, "voids")
        if not (is_weak and f in alone.about_control)
    ]
    yield from (quoting("release_voids", flaw) for flaw in flaws[:1])
    if [reason.code for reason in alone.verdict.reasons] == ["epsilon_refuted"]:
        yield alone.verdict.reasons[0]
    elif alone.verdict.outcome == "fail":
        yield quoting("release_fails", alone.verdict.reasons[0])
    elif doubts := [r for r in alone.verdict.reasons if r.code == "fail_unconfirmed"]:
        yield replace(doubts[0], values={**doubts[0].values, "file": name})
    elif alone.verdict.outcome == "inconclusive" and not flaws:
        yield quoting("release_unsettled", alone.verdict.reasons[0])


def _joint(
    study: Study, releases: Iterable[Assessment], question: Question, carried: list[Finding]
) -> Assessment:
    population = Population(study, question.seed)
    people = population.candidates.origins[population.candidates.scored]
    games = [_game_on(people, each, question.known) for each in releases]
    # Each file was searched alone, and each holdout checked.
    provenance = Provenance(tuple(carried), is_paired=False, population=population)
    more = tuple(added_up(games, people))
    return Assessment(study, seed=question.seed, provenance=provenance, more=more)


def _game_on(people: Ints, release: Assessment, known: tuple[str, ...]) -> MembershipGame:
    """Return the release's game, played again if it scored another sample of a large table."""
    game = release.unplayed_game(known)
    is_sampled = len(game.knowledge.scored) < len(game.origins)
    if not is_sampled or np.isin(people, game.origins[game.knowledge.scored]).all():
        return game
    population = Population(release.study, release.seed, people)
    provenance = Provenance((), is_paired=False, population=population)
    return Assessment(release.study, seed=release.seed, provenance=provenance).new_game(known)
