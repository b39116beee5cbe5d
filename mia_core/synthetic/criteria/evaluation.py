"""Runs the attacks on the three criteria, and grades them with the labels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.evidence.excess import Excess, weigh_excess
from mia_core.evidence.p_values import design_effect
from mia_core.space.ranks import RankSpace
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.criteria import inference, linkability, singling_out
from mia_core.synthetic.criteria.attempt import Attempt, Setting, Successes
from mia_core.synthetic.criteria.result import Weighed, weigh_attempts
from mia_core.synthetic.question import Question, known_summaries, usable_columns
from mia_core.tables.table import Study

# Of each group, once both together hold more than twice that. It gives an excess to within 0.03.
_MOST_TARGETS = 2_000


@dataclass(frozen=True)
class Attempts:
    """On one criterion. It says who was caught, so it must never enter a result."""

    successes: Mapping[Attempt, Successes]
    settings: Mapping[str, int]

    def graded(self, candidates: Candidates) -> Weighed | None:
        is_member, households = candidates.is_member, candidates.table.households

        def weigh(attempt: Attempt, tries: int) -> Excess | None:
            found = self.successes[attempt]
            inside, outside = (found.succeeded[is_member[found.rows] == m] for m in (True, False))
            if attempt.rare and min(len(inside), len(outside)) < SMALLEST_GROUP:
                return None
            hits = int(inside.sum()), int(outside.sum())
            own = None if households is None else households[found.rows]
            sizes = len(inside), len(outside)
            return weigh_excess(hits, sizes, tries, design_effect(found.succeeded, own))

        return weigh_attempts(list(self.successes), weigh, self.settings)


def make_setting(
    study: Study, candidates: Candidates, space: RankSpace, known: tuple[str, ...]
) -> Setting:
    """``space`` is that of the attacks, on all the columns."""
    release, usable = study.tables["synthetic"], usable_columns(study, known)
    columns: dict[str, tuple[str, ...]] = {}
    for name in release.columns:
        columns[study.source(name)] = (*columns.get(study.source(name), ()), name)
    sources = map(study.source, known_summaries(study, usable)) if usable else columns
    targets = _targets(candidates)
    return Setting(space, targets, columns, tuple(dict.fromkeys(sources)), candidates.seed)


def attempt_criterion(name: str, setting: Setting, question: Question) -> Attempts:
    rows = len(setting.space.tables[1])
    if not setting.known:
        return Attempts({}, {})
    if name == "singling_out":
        budget = {"conditions": singling_out.CONDITIONS_A_ROW * rows}
        return Attempts(singling_out.single_out(setting), budget)
    if name == "linkability":
        party = tuple(column for column in question.party if column in setting.columns)
        is_possible = party or not question.party
        return Attempts(linkability.link_halves(setting, party) if is_possible else {}, {})
    found = inference.infer(setting, tuple(c for c in question.sensitive if c in setting.columns))
    settings = {
        "tolerance": inference.TOLERANCE,
        "models": sum(attempt.method == "model" and not attempt.rare for attempt in found),
        "training_rows": min(rows, inference.MOST_TRAINING_ROWS),
    }
    return Attempts(found, settings)


def criteria_notes(study: Study, candidates: Candidates, question: Question) -> tuple[Finding, ...]:
    notes, is_member = [], candidates.is_member[_targets(candidates)]
    if len(is_member) < len(candidates.is_member):
        sizes = {"members": int(is_member.sum()), "holdout": int((~is_member).sum())}
        notes.append(Finding("criteria_sampled", sizes))
    compared = set(map(study.source, study.tables["synthetic"].columns))
    if missing := [name for name in (*question.sensitive, *question.party) if name not in compared]:
        notes.append(Finding("aims_not_compared", {"columns": list(dict.fromkeys(missing))}))
    return tuple(notes)


def _targets(candidates: Candidates) -> Ints:
    """Return the people to attack: the first of each group, as candidates are shuffled."""
    rows = candidates.scored
    if len(rows) <= 2 * _MOST_TARGETS:
        return rows
    groups = (rows[candidates.is_member[rows] == member] for member in (True, False))
    return np.sort(np.concatenate([group[:_MOST_TARGETS] for group in groups]))
