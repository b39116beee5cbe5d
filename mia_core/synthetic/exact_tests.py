"""The null model of one release: members and holdout are exchangeable, so its tests are exact."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from mia_core.base.findings import Finding, is_valid_test
from mia_core.base.i18n import _
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, Stage, run_stages, silent, stage
from mia_core.evidence.power import way_out
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.checks.check import Observation
from mia_core.synthetic.checks.registry import checks
from mia_core.synthetic.controls.claims import claim_tested
from mia_core.synthetic.controls.playing import control_alone, play_control
from mia_core.synthetic.controls.weighing import beyond_control
from mia_core.synthetic.copies.near import weigh_near_copies
from mia_core.synthetic.copies.verbatim import CopyTest
from mia_core.synthetic.criteria.result import Tried, Weighed
from mia_core.synthetic.groups import GroupTests
from mia_core.synthetic.judge import Judgement, judge
from mia_core.synthetic.question import Question, ask
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE

Test = TypeVar("Test", CopyTest, Tried)


def judge_release(
    assessment: Assessment,
    question: Question = ask(),
    progress: Progress = silent,
    *,
    with_control: bool = True,
    tries: int = 1,
) -> Judgement:
    """Return the verdict on one release. The question's columns must have their exact names.

    Only a screening, whose verdict is shown to nobody, does without the negative control.
    One of several ``tries`` fails only on evidence that allows for them all.
    """
    policy, known = question.policy, question.known
    if "holdout" in assessment.study.tables and assessment.study.is_compared:
        _measure(assessment, question, stage(progress, 0, 0.9), with_control=with_control)
    is_played = assessment.game(known) and assessment.has_outsiders
    extract = assessment.extract(question)
    about_rows = extract.findings(is_sensitive_named=bool(question.sensitive)) if extract else []

    def judged(*, rests_on_few: bool) -> Judgement:
        control, about_control = None, list[Finding]()
        if is_played and with_control:
            step = stage(progress, 0.9, 0.95)
            control, about_control = play_control(
                assessment, known, step, rests_on_few=rests_on_few
            )
        about_tables = [*about_rows, *assessment.findings, *about_control]
        step, is_valid = stage(progress, 0.95, 1), is_valid_test(about_tables)
        beyond = beyond_control(control, policy) if control and control.release else []
        epsilon = claim_tested(assessment, question, is_valid=is_valid)
        beyond += [epsilon.finding] if epsilon else []
        tests = partial(ExactTests, assessment, question, step, is_valid)
        found = judge(tests(), policy, about_tables, beyond)
        if tries > 1 and found.verdict.outcome == "fail":
            reason = found.verdict.reasons[0]
            values = {"tries": tries, "file": None, "code": reason.code, "values": reason.values}
            doubt = Finding("fail_unconfirmed", values)
            corrected = judge(tests(tries), policy, [doubt, *about_tables], beyond)
            found = found if corrected.verdict.outcome == "fail" else corrected
        return replace(found, control=control, about_control=tuple(about_control), epsilon=epsilon)

    judgement = judged(rests_on_few=False)
    return judged(rests_on_few=True) if judgement.rests_on_few else judgement


def _measure(
    assessment: Assessment, question: Question, progress: Progress, *, with_control: bool
) -> None:
    """Take the longest measures side by side. The assessment keeps them for the judge."""
    known = question.known
    if assessment.has_played(known):
        return

    def attack(report: Progress) -> None:
        assessment.game(known, report)
        assessment.groups(known)

    def control(report: Progress) -> None:
        if with_control and assessment.has_outsiders:
            control_alone(assessment, known, report)

    # On a shared server, this waits for a turn.
    progress(0, _("Running the attacks"))
    stages: list[Stage] = [
        (4, attack),
        (2, partial(assessment.criteria, question)),
        (1, lambda _report: assessment.disclosures.found),
        (2, control),
    ]
    run_stages(stages, progress, assessment.cells)


def observe(assessment: Assessment, check: str, known: tuple[str, ...]) -> tuple[Observation, ...]:
    return assessment.kept((check, known), lambda: tuple(checks()[check].run(assessment, known)))


class ExactTests:
    """Unless the test ``is_valid``, nothing is weighed that rests on the holdout alone.

    Each p-value is multiplied by the number of ``tries`` (Bonferroni).
    """

    def __init__(
        self,
        assessment: Assessment,
        question: Question,
        progress: Progress,
        is_valid: bool,
        tries: int = 1,
    ) -> None:
        self._tries = tries
        self._assessment, self._question, self._progress = assessment, question, progress
        game = assessment.game(question.known)
        self._is_valid = is_valid and game is not None
        self.attacks = game.attacks if game else ()
        self.p_value = min(1.0, tries * game.p_value) if game else None
        self.way_out: Mapping[str, Any] = {}
        if game and assessment.population.candidates.sample:
            self.way_out = {"sample": MOST_WITHOUT_SAMPLE}
        elif game:
            self.way_out = way_out(int(game.is_member.sum()), int((~game.is_member).sum()))

    def copies(self) -> list[CopyTest]:
        return self._corrected(self._assessment.copy_tests())

    def near_copies(self) -> list[CopyTest]:
        if not self._is_valid:
            return []
        is_member = self._assessment.population.candidates.is_member
        sizes = int(is_member.sum()), int((~is_member).sum())
        return self._corrected(weigh_near_copies(self._assessment.near_copies, *sizes))

    def groups(self, _policy: Policy, /) -> GroupTests | None:
        groups = self._assessment.groups(self._question.known) if self._is_valid else None
        return groups and groups.among(self._tries)

    def criteria(self) -> dict[str, Weighed | None] | None:
        if not self.attacks:
            return None
        return {
            name: each and replace(each, tried=tuple(self._corrected(each.tried)))
            for name, each in self._assessment.criteria(self._question, self._progress).items()
        }

    def observations(self, check: str) -> Sequence[Iterable[Observation]]:
        if checks()[check].needs_holdout and not self._is_valid:
            return [()]
        found = observe(self._assessment, check, self._question.known)
        # Those without a p-value are about one person, and strict enough to stand as they are.
        return [[o for o in found if self._tries * o.finding.values.get("p_value", 0) < o.level]]

    def _corrected(self, tests: Iterable[Test]) -> list[Test]:
        return [replace(test, p_value=min(1.0, self._tries * test.p_value)) for test in tests]
