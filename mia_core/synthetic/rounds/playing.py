"""One round: every attack on one release, with the scores put in the cohort's order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.arrays import Array, Ints, Mask
from mia_core.base.findings import Finding
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.attacks.ranks import shares
from mia_core.synthetic.checks.check import Observation
from mia_core.synthetic.checks.registry import checks
from mia_core.synthetic.criteria.attempt import Attempt
from mia_core.synthetic.criteria.evaluation import attempt_criterion, criteria_notes
from mia_core.synthetic.criteria.result import CRITERIA
from mia_core.synthetic.exact_tests import observe
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.population import Population
from mia_core.synthetic.question import Question
from mia_core.synthetic.rounds.likeness import profile_of
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE
from mia_core.synthetic.validity.contamination import (
    TwinCounts,
    check_holdout_unseen,
    count_holdout_twins,
)
from mia_core.tables.table import Column, Coverage, Study

UNTESTED = -1


@dataclass(frozen=True)
class Summary:
    # By name, what the attacker knows.
    attacks: Mapping[str, str]
    # By criterion.
    attempts: Mapping[str, tuple[Attempt, ...]]
    settings: Mapping[str, Mapping[str, int]]
    findings: tuple[Finding, ...]
    # By check.
    observations: Mapping[str, tuple[Observation, ...]]
    columns: tuple[Column, ...]
    coverage: tuple[Coverage, ...]
    # These two are only measured for a report.
    usefulness: Usefulness | None
    profile: Mapping[str, float]
    outsiders_twins: TwinCounts


@dataclass(frozen=True)
class Round:
    """What one round leaves. It holds no cell. Its arrays have a column for each tracked person."""

    summary: Summary
    # For each attack, from 0 for the most suspicious to 1.
    ranks: Array
    # For each attempt of each criterion in turn: 1, 0 or `UNTESTED`.
    successes: Array
    # Whose row is in the release, and whose nearly is. This covers everyone.
    copied: Mask


def play(
    study: Study,
    people: Ints,
    followed: Ints,
    question: Question,
    seed: int,
    is_foreign: bool,
    is_reported: bool,
) -> Round:
    """Attack and check one round's release.

    ``people`` says who in the cohort the study's members, then its outsiders, are. Scores are kept
    for the ``followed`` people. ``seed`` is this round's own.
    """
    is_large = len(people) > MOST_WITHOUT_SAMPLE
    scored = np.argsort(people)[followed] if is_large else None
    # Repeats are dealt together, and the pooled tests allow for that.
    population = Population(study, seed, scored, keeps_repeats=True)
    assessment = Assessment(
        study, seed=seed, provenance=Provenance((), False, population, is_foreign)
    )
    game, candidates = assessment.unplayed_game(question.known), population.candidates
    places = np.argsort(people[candidates.origins])
    tracked = places[followed]
    attacks = {attack.name: attack.knows for attack in game.score()}
    among_scored = game.knowledge.scored.searchsorted(tracked)
    # The same columns are linked and guessed in every round.
    setting = replace(
        assessment.criteria_setting(question.known),
        targets=np.sort(tracked),
        seed=question.seed,
    )
    tried = {name: attempt_criterion(name, setting, question) for name in CRITERIA}
    outcomes = [found for each in tried.values() for found in each.successes.values()]
    successes = np.empty((len(outcomes), len(tracked)), np.int8)
    row = np.empty(len(people), np.int8)
    for place, found in enumerate(outcomes):
        row[:], row[found.rows] = UNTESTED, found.succeeded
        successes[place] = row[tracked]
    notes = criteria_notes(study, candidates, question)
    findings = [*study.findings, *(note for note in notes if note.code != "criteria_sampled")]
    twins = count_holdout_twins(study, population) if is_foreign else ()
    if is_foreign:
        findings += check_holdout_unseen(study, population, search=True, twins=twins)
    summary = Summary(
        attacks=attacks,
        attempts={name: tuple(each.successes) for name, each in tried.items()},
        settings={name: each.settings for name, each in tried.items()},
        findings=tuple(findings),
        observations={name: observe(assessment, name, question.known) for name in checks()},
        columns=study.columns,
        coverage=study.coverage,
        usefulness=assessment.usefulness if is_reported else None,
        profile=profile_of(assessment) if is_reported else {},
        outsiders_twins=twins,
    )
    ranks = np.array([shares(game.on_scored(name)[among_scored]) for name in attacks], np.float32)
    return Round(summary, ranks, successes, assessment.copied_people()[:, places])
