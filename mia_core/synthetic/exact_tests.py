"""The null model of one release: members and holdout are exchangeable, so its tests are exact."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from mia_core.base.findings import Finding, about, is_valid_test
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.power import way_out
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.checks.check import Observation
from mia_core.synthetic.checks.registry import checks
from mia_core.synthetic.controls.claims import claim_tested
from mia_core.synthetic.controls.playing import play_control
from mia_core.synthetic.controls.weighing import beyond_control
from mia_core.synthetic.copies.near import weigh_near_copies
from mia_core.synthetic.copies.verbatim import CopyTest
from mia_core.synthetic.criteria.result import Weighed
from mia_core.synthetic.groups import Groups
from mia_core.synthetic.judge import Judgement, judge
from mia_core.synthetic.question import Question, ask
from mia_core.synthetic.sampling import MOST_WITHOUT_SAMPLE


def judge_release(
    assessment: Assessment,
    question: Question = ask(),
    progress: Progress = silent,
    *,
    with_control: bool = True,
) -> Judgement:
    """Return the verdict on one release. The question's columns must have their exact names.

    Only a screening, whose verdict is shown to nobody, does without the negative control.
    """
    policy, known = question.policy, question.known
    is_played = assessment.game(known, stage(progress, 0, 0.5)) and assessment.has_outsiders
    extract = assessment.extract(question)
    about_rows = extract.findings(is_sensitive_named=bool(question.sensitive)) if extract else []

    def judged(*, rests_on_few: bool) -> Judgement:
        control, about_control = None, list[Finding]()
        if is_played and with_control:
            step = stage(progress, 0.5, 0.75)
            control, about_control = play_control(
                assessment, known, step, rests_on_few=rests_on_few
            )
        about_tables = [*about_rows, *assessment.findings, *about_control]
        step, is_valid = stage(progress, 0.75, 1), is_valid_test(about_tables)
        beyond = beyond_control(control, policy) if control and control.release else []
        epsilon = claim_tested(assessment, question, is_valid=is_valid)
        beyond += [epsilon.finding] if epsilon else []
        found = judge(
            ExactTests(assessment, question, step, is_valid), policy, about_tables, beyond
        )
        return replace(found, control=control, about_control=tuple(about_control), epsilon=epsilon)

    judgement = judged(rests_on_few=False)
    reasons = judgement.verdict.reasons
    rests_on_few = bool(reasons) and about(reasons, "close_matches") == reasons
    return judged(rests_on_few=True) if rests_on_few else judgement


def observe(assessment: Assessment, check: str, known: tuple[str, ...]) -> tuple[Observation, ...]:
    return assessment.kept((check, known), lambda: tuple(checks()[check].run(assessment, known)))


class ExactTests:
    """Unless the test ``is_valid``, nothing is weighed that rests on the holdout alone."""

    def __init__(
        self, assessment: Assessment, question: Question, progress: Progress, is_valid: bool
    ) -> None:
        self._assessment, self._question, self._progress = assessment, question, progress
        game = assessment.game(question.known)
        self._is_valid = is_valid and game is not None
        self.attacks = game.attacks if game else ()
        self.p_value = game.p_value if game else None
        self.way_out: Mapping[str, Any] = {}
        if game and assessment.population.candidates.sample:
            self.way_out = {"sample": MOST_WITHOUT_SAMPLE}
        elif game:
            self.way_out = way_out(int(game.is_member.sum()), int((~game.is_member).sum()))

    def copies(self) -> list[CopyTest]:
        return self._assessment.copy_tests()

    def near_copies(self) -> list[CopyTest]:
        if not self._is_valid:
            return []
        is_member = self._assessment.population.candidates.is_member
        sizes = int(is_member.sum()), int((~is_member).sum())
        return weigh_near_copies(self._assessment.near_copies, *sizes)

    def groups(self, _policy: Policy, /) -> Groups | None:
        return self._assessment.groups(self._question.known) if self._is_valid else None

    def criteria(self) -> dict[str, Weighed | None] | None:
        return self._assessment.criteria(self._question, self._progress) if self.attacks else None

    def observations(self, check: str) -> Sequence[Iterable[Observation]]:
        if checks()[check].needs_holdout and not self._is_valid:
            return [()]
        return [observe(self._assessment, check, self._question.known)]
