"""Screens the recipes. New releases are screened by rounds on the members, which leaves the whole
holdout to confirm them. Changes to the user's release need outsiders, and get a part of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mia_core.base.arrays import Ints
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_K_OF, DEFAULT_NCP
from mia_core.base.parallel import Job, run_jobs
from mia_core.base.policy import Policy
from mia_core.base.progress import Progress, stage
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.evidence.dealings import FOLDS, Dealings
from mia_core.generators.built_in import built_in
from mia_core.synthetic.assessment import Assessment, Judgement, Provenance
from mia_core.synthetic.attacker import Aims
from mia_core.synthetic.exposure import leaking_columns
from mia_core.synthetic.metrics.prediction import PredictionTask
from mia_core.synthetic.metrics.usefulness import measure_usefulness
from mia_core.synthetic.repair.recipes import Recipe, Step, changes_to_try
from mia_core.synthetic.repair.result import Option, Standing
from mia_core.synthetic.rounds.cohort import dealing_units, fewest_members
from mia_core.synthetic.rounds.result import Method
from mia_core.synthetic.rounds.running import Rounds
from mia_core.synthetic.rounds.sources import on_typed_rows
from mia_core.tables.table import Part, Study, Table

# A small cohort takes more dealings to be measured as well.
_OUTSIDERS_WANTED, _MOST_DEALINGS = 1_000, 3
_AVATARS_K, _MOST_LEAVES_TRIED = 100, 4


@dataclass(frozen=True)
class Brief:
    """What the user asks of a release."""

    policy: Policy
    known: tuple[str, ...]
    aims: Aims
    target: str | None
    seed: int


def screen_generators(
    members: Study, brief: Brief, margin: float, progress: Progress
) -> Iterator[Option]:
    """``margin`` is how many points of protection a confirmation will need beyond the limit."""
    real = members.tables["members"]
    count = min(_MOST_DEALINGS, -(-_OUTSIDERS_WANTED // len(real)))
    dealings = Dealings.draw(dealing_units(real), FOLDS * count, brief.seed)
    most, is_out = fewest_members(len(real)) // 2, dealings.is_out[0]
    parts: dict[Part, Table] = {
        "members": real.take((~is_out).nonzero()[0]),
        "holdout": real.take(is_out.nonzero()[0]),
    }
    split = replace(members, tables=parts, real=parts)
    task = PredictionTask(split, brief.target, brief.seed) if brief.target else None

    def screen(name: str, k: int, done: int) -> Option:
        recipe = Recipe((Step("trees" if name == "trees" else "avatars", k),))
        source = on_typed_rows(members, Method("trees"), built_in(name, k, DEFAULT_NCP))
        rounds = Rounds(members, dealings, source, brief.known, brief.aims, brief.seed)
        step = stage(progress, *(n / (_MOST_LEAVES_TRIED + 1) for n in (done, done + 1)))
        judgement = rounds.run(step).judge(brief.policy, ())
        release = recipe.make(split.members_alone(), None, brief.seed)
        return _option(recipe, judgement, brief.policy, margin, _usefulness(split, release, task))

    yield screen("avatars", min(_AVATARS_K, most), 0)
    # Leaves shrink while that stays safe, or else grow until it is.
    k, factor = min(DEFAULT_K_OF["trees"], most), 0.0
    for done in range(1, _MOST_LEAVES_TRIED + 1):
        yield (option := screen("trees", k, done))
        wanted = 0.5 if option.standing == "promising" else 2
        if factor not in (0, wanted) or not 20 <= k * wanted <= most:
            return
        k, factor = int(k * wanted), wanted


def screen_changes(
    own: Study, members: Study, outsiders: Ints, brief: Brief, margin: float, progress: Progress
) -> Iterator[Option]:
    """``own`` is the study of the user's release, and ``outsiders`` the holdout rows to use."""

    def part(tables: dict[Part, Table]) -> dict[Part, Table]:
        return tables | {"holdout": tables["holdout"].take(outsiders)}

    study = replace(own, tables=part(dict(own.tables)), real=part(dict(own.real)))
    release, step = study.tables["synthetic"], _("Trying changes to your release")
    progress(0, step)
    game = Job(_assess(study, release, brief).game, brief.known)()
    leaking = [column.column for column in leaking_columns(game)] if game else []
    recipes = [Recipe(()), *changes_to_try(release, leaking)]
    jobs = (Job(_screen_change, study, members, recipe, brief, margin) for recipe in recipes)
    yield from run_jobs(jobs, len(recipes), progress, step, locally="processes")


def _screen_change(
    study: Study, members: Study, recipe: Recipe, brief: Brief, margin: float
) -> Option:
    release = recipe.make(members, study.tables["synthetic"], brief.seed)
    judgement = _assess(study, release, brief).judge(brief.policy, brief.known, aims=brief.aims)
    whole = replace(study, tables=study.real)
    task = PredictionTask(whole, brief.target, brief.seed) if brief.target else None
    return _option(recipe, judgement, brief.policy, margin, _usefulness(study, release, task))


def _assess(study: Study, release: Table, brief: Brief) -> Assessment:
    changed = replace(study, tables={**study.tables, "synthetic": release})
    return Assessment(changed, seed=brief.seed, provenance=Provenance((), False))


def _usefulness(study: Study, release: Table, task: PredictionTask | None) -> float:
    found = measure_usefulness(study.real["members"], release)
    return (found.predicting(task.evaluate(release)) if task else found).overall


def _option(
    recipe: Recipe, judgement: Judgement, policy: Policy, margin: float, usefulness: float
) -> Option:
    protection = strongest(judgement.attacks).rate.protection
    exposed = 100 * (most_exposing(judgement.attacks).tpr_at_1pct_fpr or 0)
    is_clear = protection >= policy.min_protection + margin and exposed <= 0.7 * policy.max_exposed
    standing: Standing = (
        "fails" if judgement.verdict.outcome == "fail" else "promising" if is_clear else "close"
    )
    return Option(recipe, standing, protection, usefulness)
