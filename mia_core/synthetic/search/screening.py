"""A repair's first look at its recipes.

New releases are screened by rounds on the members, which leaves the whole holdout to confirm them.
Changes to the user's release need outsiders, and get a part of it.
"""

from collections.abc import Iterator
from dataclasses import replace

from mia_core.base.arrays import Ints
from mia_core.base.i18n import _
from mia_core.base.parallel import Ahead, Job, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, stage
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.evidence.dealings import FOLDS, Dealings
from mia_core.generators.guard import guard
from mia_core.generators.registry import GENERATORS, generator_kind
from mia_core.synthetic.assessment import Assessment, Provenance
from mia_core.synthetic.exact_tests import judge_release
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.judge import Judgement, judge
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.usefulness import Usefulness, usefulness_of
from mia_core.synthetic.question import Question
from mia_core.synthetic.rounds.cohort import dealing_units, fewest_members
from mia_core.synthetic.search.evaluation import Evaluation
from mia_core.synthetic.search.recipes import Recipe, changes_to_try, members_beside, new_release
from mia_core.synthetic.search.repair_result import Option, Status
from mia_core.tables.table import Part, Study, Table

# A small cohort takes more dealings to be measured as well.
_OUTSIDERS_WANTED, _MOST_DEALINGS = 1_000, 3
# Its k is searched for. Every other generator is tried once.
_SEARCHED, _MOST_KS_TRIED = "trees", 4


class GeneratorScreen:
    """``margin`` is how many points of protection a confirmation will need beyond the limit."""

    def __init__(
        self, evaluation: Evaluation, question: Question, target: str | None, margin: float
    ) -> None:
        self._evaluation, self._question, self._margin = evaluation, question, margin
        self._members = evaluation.study.members_alone()
        real = self._members.tables["members"]
        self._rounds = FOLDS * min(_MOST_DEALINGS, -(-_OUTSIDERS_WANTED // len(real)))
        self._largest = max(2, fewest_members(len(real)) // 2)
        is_out = Dealings.draw(dealing_units(real), FOLDS, question.seed).is_out[0]
        parts: dict[Part, Table] = {
            "members": real.take((~is_out).nonzero()[0]),
            "holdout": real.take(is_out.nonzero()[0]),
        }
        self._split = replace(self._members, tables=parts, real=parts)
        self._task = PredictionTask(self._split, target, question.seed) if target else None
        self._ks: list[int] = []

    def options(self, progress: Progress) -> Iterator[Option]:
        """Yield each generator, then larger k until one is safe, or a smaller if there is room."""
        first = {}
        for place, name in enumerate(GENERATORS):
            kind, width = generator_kind(name), 0.5 / len(GENERATORS)
            k = min(kind.repair_k or kind.default_k, self._largest)
            first[name] = self._screen(name, k, stage(progress, place * width, (place + 1) * width))
            yield first[name]
        option = first[_SEARCHED]
        if option.standing == "promising" and option.protection > 100 - self._margin / 2:
            yield self._screen(_SEARCHED, max(2, self._ks[0] // 2), stage(progress, 0.5, 1))
        while option.standing != "promising" and (safer := self.safer(stage(progress, 0.5, 1))):
            yield (option := safer)

    def safer(self, progress: Progress) -> Option | None:
        """Return the option whose k is twice the largest so far, unless that is too far."""
        if len(self._ks) == _MOST_KS_TRIED or 2 * max(self._ks) > self._largest:
            return None
        return self._screen(_SEARCHED, 2 * max(self._ks), progress)

    def _screen(self, name: str, k: int, progress: Progress) -> Option:
        question, recipe = self._question, new_release(name, k)
        self._ks += [k] * (name == _SEARCHED)
        rounds = self._evaluation.rounds(self._members, recipe, self._rounds, question)
        rounds.play(progress)
        with Ahead() as ahead:
            usefulness = ahead(Job(_new_usefulness, self._split, recipe, question.seed, self._task))
            judgement = judge(rounds.run(progress), question.policy, ())
            return _option(recipe, judgement, question.policy, self._margin, usefulness())


def _new_usefulness(
    split: Study, recipe: Recipe, seed: int, task: PredictionTask | None
) -> Usefulness:
    members = split.members_alone()
    return _usefulness(with_guarded(split, recipe.make(members, seed), members, seed), task)


def screen_changes(
    own: Study,
    outsiders: Ints,
    question: Question,
    target: str | None,
    margin: float,
    progress: Progress,
) -> Iterator[Option]:
    """Yield each change to the release of ``own``, attacked with these rows of the holdout."""

    def part(tables: dict[Part, Table]) -> dict[Part, Table]:
        return tables | {"holdout": tables["holdout"].take(outsiders)}

    study = replace(own, tables=part(dict(own.tables)), real=part(dict(own.real)))
    release, step = study.tables["synthetic"], _("Trying changes to your release")
    progress(0, step)
    real = replace(study, tables=study.real)
    with Ahead() as ahead:
        make_task = (
            ahead(Job(PredictionTask, real, target, question.seed)) if target else lambda: None
        )
        game = Job(_assess(study, question.seed).game, question.known)()
        task = make_task()
    leaking = [column.column for column in leaking_columns(game)] if game else []
    recipes = [Recipe(()), *changes_to_try(release, leaking)]
    members = members_beside(own)
    jobs = (
        Job(_screen_change, study, members, recipe, question, task, margin) for recipe in recipes
    )
    yield from run_jobs(jobs, len(recipes), progress, step, locally="shared")


def _screen_change(
    study: Study,
    members: Study,
    recipe: Recipe,
    question: Question,
    task: PredictionTask | None,
    margin: float,
) -> Option:
    release = recipe.make(members, question.seed, study.tables["synthetic"])
    made = with_guarded(study, release, members, question.seed)
    judgement = judge_release(_assess(made, question.seed), question, with_control=False)
    return _option(recipe, judgement, question.policy, margin, _usefulness(made, task))


def with_guarded(study: Study, release: Table, members: Study, seed: int) -> Study:
    """Return the study with this release in it, as the guard would let it out."""
    guarded = guard(release, members, seed)
    tables: dict[Part, Table] = {**study.tables, "synthetic": guarded.release}
    return replace(study, tables=tables, levels=guarded.study.levels)


def _assess(study: Study, seed: int) -> Assessment:
    return Assessment(study, seed=seed, provenance=Provenance((), False))


def _usefulness(study: Study, task: PredictionTask | None) -> Usefulness:
    found = usefulness_of(study)
    return found.predicting(task.evaluate(study.tables["synthetic"])) if task else found


def _option(
    recipe: Recipe, judgement: Judgement, policy: Policy, margin: float, usefulness: Usefulness
) -> Option:
    protection = strongest(judgement.attacks).rate.protection
    exposed = 100 * (most_exposing(judgement.attacks).tpr_at_1pct_fpr or 0)
    is_clear = protection >= policy.min_protection + margin and exposed <= 0.7 * policy.max_exposed
    standing: Status = (
        "fails" if judgement.verdict.outcome == "fail" else "promising" if is_clear else "close"
    )
    return Option(recipe, standing, protection, usefulness.score, bool(usefulness.shifts))
