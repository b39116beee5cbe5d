"""Searches, then confirms the winner on people or rounds that did not guide the search."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.cores.threads import single_threaded_blas
from mia_core.base.errors import InputError
from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_NCP
from mia_core.base.progress import Progress, silent, stage
from mia_core.generators.sharing import SharedRelease, seed_notice, sharing_seed
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.question import Question
from mia_core.synthetic.search.evaluation import Evaluation
from mia_core.synthetic.search.recipes import is_in_real_terms
from mia_core.synthetic.search.repair_result import Option, Repair
from mia_core.synthetic.search.screening import GeneratorScreen, screen_changes
from mia_core.tables.people.key import person_column, repeats
from mia_core.tables.people.study import read_study
from mia_core.tables.reading.linked import LinkedTables
from mia_core.tables.reading.read import RawTable
from mia_core.tables.split import real_tables
from mia_core.tables.table import Part, Reading, Study

FILE_NAME = "safer_release.csv"
# Each is another chance for a release at the limit to pass by luck.
MOST_CONFIRMATIONS = 3
_SEARCH_SHARE, _MOST_SEARCHED = 0.3, 1_000
# In standard errors: two for the interval, and one for the luck of the draw.
_MARGIN = 3
# In points of usefulness.
_WORTH_A_TRY = 15


@dataclass(frozen=True)
class Repaired:
    """``release`` is the very one that was judged."""

    result: Repair
    release: SharedRelease | None = None


class Repairer:
    def __init__(
        self,
        raw: Mapping[Part, RawTable],
        reading: Reading,
        question: Question,
        target: str | None = None,
        name: str = FILE_NAME,
    ) -> None:
        """``target`` is a column to predict, and ``name`` that of the file to come."""
        real = real_tables(raw, reading.without_release())
        if not _is_flat(real.tables, real.reading):
            raise InputError(
                "{file} has several rows for a person, and a safer release is made from one table "
                "with one row for each. Give such a table.",
                file=raw["members"].label,
            )
        self._evaluation = Evaluation(real, DEFAULT_NCP, question.seed)
        study = self._evaluation.study
        self._question, self._target, self._name = question.in_study(study), target, name
        self._outsiders = len(study.tables["holdout"]) if self._evaluation.has_holdout else 0
        self._own: Study | None = None
        if self._outsiders and "synthetic" in raw:
            own = Assessment(read_study(raw, reading), seed=question.seed)
            # A change could blur the signs that the generator saw the holdout, and then pass.
            is_unseen = all(finding.code != "holdout_unconfirmed" for finding in own.findings)
            is_unseen &= not (own.may_have_seen_holdout and own.disclosures.has_outsiders_too)
            is_usable = is_unseen and is_valid_test(own.findings) and is_in_real_terms(own.study)
            self._own = replace(own.study, written=()) if is_usable else None
        self._notes = (Finding("changes_untried"),) if "synthetic" in raw and not self._own else ()
        self._searched = searched_outsiders(self._outsiders, question.seed)

    @single_threaded_blas()
    def repair(self, progress: Progress = silent, seed: int | None = None) -> Repaired:
        """Search and confirm. ``seed`` is the file's, secret by default, and no result holds it."""
        key, evaluation, question = sharing_seed(seed), self._evaluation, self._question
        margin = self._margin(self._outsiders)
        generators = GeneratorScreen(evaluation, question, self._target, margin)
        options = list(generators.options(stage(progress, 0, 0.45)))
        # The protection at which a confirmation passes about every other time.
        even = question.policy.min_protection + margin * (_MARGIN - 1) / _MARGIN
        if self._own:
            margin = self._margin(self._outsiders - len(self._searched))
            step = stage(progress, 0.45, 0.7)
            options += screen_changes(
                self._own, self._searched, question, self._target, margin, step
            )
        found = Repair(verdict="fail", findings=(*self._notes, *seed_notice(seed)))
        for attempt in range(1, MOST_CONFIRMATIONS + 1):
            borderline = _borderline(options, even) if attempt == 1 else None
            if (option := borderline or _finalist(options)) is None:
                break
            recipe, place = option.recipe, options.index(option)
            step = stage(progress, 0.6 + 0.1 * attempt, 0.7 + 0.1 * attempt)
            step(0, _("Confirming the best release on a fresh seed"))
            release = evaluation.make(recipe, key + attempt, self._own)
            confirmation = evaluation.confirm(
                recipe,
                release,
                question,
                attempt,
                step,
                name=self._name,
                searched=self._searched,
                target=self._target,
            )
            file = confirmation.file
            if file.verdict.outcome == "pass":
                useful, report = file.usefulness, confirmation.report()
                option = replace(option, usefulness=useful.score, is_shifted=bool(useful.shifts))
                options[place] = replace(option, standing="confirmed")
                how = {"tried": len(options), "attempt": attempt, "confirmed_on": file.confirmed_on}
                said = Finding("made_here", asdict(recipe) | how), *release.findings
                report = replace(report, findings=said + report.findings, usefulness=useful)
                found = replace(found, verdict="pass", verdict_reasons=(), report=report)
                return Repaired(replace(found, recipe=recipe, tried=tuple(options)), release)
            options[place] = replace(option, standing="unconfirmed")
            found = replace(found, verdict="inconclusive", verdict_reasons=file.verdict.reasons)
            if recipe.generator and not borderline and attempt < MOST_CONFIRMATIONS:
                options += filter(None, [generators.safer(step)])
        return Repaired(replace(found, tried=tuple(options)))

    def _margin(self, outsiders: int) -> float:
        """Return the points of protection that a confirmation needs beyond the limit."""
        members = len(self._evaluation.study.tables["members"])
        # Rounds measure about as well as a holdout of three times the members.
        pair = (members, outsiders) if outsiders else (3 * members, 3 * members)
        error = math.sqrt((sum(pair) + 1) / (12 * math.prod(pair)))
        return min(200 * _MARGIN * error, (100 - self._question.policy.min_protection) / 2)


def searched_outsiders(count: int, seed: int) -> Ints:
    """Return the rows of the holdout that guide a search for changes, and so cannot confirm one."""
    order = np.random.default_rng([seed, 15]).permutation(count)
    return np.sort(order[: min(_MOST_SEARCHED, round(_SEARCH_SHARE * count))])


def _finalist(options: list[Option]) -> Option | None:
    """Return the most useful of the promising ones, or else the safest of those that came close.

    One that shifts a rate or a median comes after all that do not.
    """

    def merit(option: Option) -> tuple[bool, bool, float]:
        is_promising = option.standing == "promising"
        figure = option.usefulness if is_promising else option.protection
        return not option.is_shifted, is_promising, figure

    return max(
        (o for o in options if o.standing in ("promising", "close")), key=merit, default=None
    )


def _borderline(options: list[Option], least_protection: float) -> Option | None:
    """Return a new release that may not pass, but is so much more useful that it deserves a try."""
    safe = max((o.usefulness for o in options if o.standing == "promising"), default=math.inf)
    close = (o for o in options if o.standing == "close" and o.recipe.generator)
    likely = (o for o in close if o.protection >= least_protection and not o.is_shifted)
    best = max(likely, key=lambda option: option.usefulness, default=None)
    return best if best and best.usefulness >= safe + _WORTH_A_TRY else None


def _is_flat(real: Mapping[Part, RawTable], reading: Reading) -> bool:
    person, members = person_column(real, reading), real["members"]
    return not isinstance(members, LinkedTables) and not (
        person and repeats(members.columns[person])
    )
