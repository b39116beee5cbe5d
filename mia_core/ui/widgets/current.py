"""The results that a page is about to draw: those of the session as it now is.

Each raises ``Unfinished`` while its work is under way.
"""

from contextlib import suppress
from dataclasses import replace

from mia_core.base.errors import InputError
from mia_core.models.result import ModelAudit
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.synthetic.sweep_result import Sweep
from mia_core.tables.table import PARTS, Study
from mia_core.ui.session import state
from mia_core.ui.session.model_workspace import LoadedModel
from mia_core.ui.widgets.jobs import need
from mia_core.ui.widgets.loading import offer_data
from mia_core.work.experiment import Last
from mia_core.work.release import ByKnowledge, Ranking
from mia_core.work.rounds import OpenCohort, Played, PlayRounds
from mia_core.work.search import BesideOwn, RunSweep, SaferRelease, SearchSafer

_MOST_CELLS_AHEAD = 1_000_000


def current_assessment() -> Assessment:
    """A page reads its study and findings. Anything more is a request, as jobs fill its caches."""
    return need(state.workspace().inputs.basis)


def prepared_study() -> Study | None:
    """Return the study if it is ready, for controls that stay on the page during an audit."""
    workspace = state.workspace()
    assessment = state.store().result(workspace.inputs.basis) if workspace.inputs.is_ready else None
    return assessment.study if assessment else None


def current_audit() -> ReleaseAudit | None:
    """Return the audit at the chosen ``ncp``. Without data, say what is lacking and return None."""
    workspace, choices = state.workspace(), state.choices()
    if workspace.saved:
        return workspace.saved.at(workspace.inputs.ncp)
    if not workspace.inputs.is_ready:
        offer_data()
        return None
    result = need(workspace.audit(choices.policy, choices.prior))
    current_assessment()
    if result.has_valid_attacks:
        points = state.store().result(ByKnowledge(workspace.inputs.basis))
        result = replace(result, by_knowledge=points)
    return replace(result, context=workspace.inputs.context, demo=workspace.demo_data)


def first_look(*, with_verdict: bool = False) -> ReleaseAudit | None:
    """Return the audit if it is there, or else what comes sooner: the rates, or the verdict."""
    workspace, choices = state.workspace(), state.choices()
    if not _awaits_audit():
        return current_audit()
    is_alone = _start_rates_and_verdict()
    if not with_verdict:
        return need(workspace.rates(choices.policy))
    if not is_alone:
        return current_audit()
    verdict = need(workspace.audit(choices.policy, choices.prior).verdict_alone)
    return replace(verdict, context=workspace.inputs.context, demo=workspace.demo_data)


def start_verdict(assessment: Assessment) -> None:
    """Start on it while the user reads the checks, unless that would take another user's turn or
    much memory."""
    is_light = not state.runner().turns and assessment.cells <= _MOST_CELLS_AHEAD
    if is_light and _awaits_audit():
        _start_rates_and_verdict()


def _awaits_audit() -> bool:
    workspace, choices = state.workspace(), state.choices()
    audit = workspace.audit(choices.policy, choices.prior)
    return workspace.inputs.has(*PARTS) and state.store().result(audit) is None


def _start_rates_and_verdict() -> bool:
    """Return whether the verdict comes by itself, ahead of the whole audit."""
    workspace, choices, runner = state.workspace(), state.choices(), state.runner()
    audit = workspace.audit(choices.policy, choices.prior)
    runner.start(workspace.rates(choices.policy))
    # Another page may have started the whole audit, which a verdict would cancel.
    if runner.job_of(audit) and runner.store.result(audit.verdict_alone) is None:
        return False
    runner.start(audit.verdict_alone)
    return True


def last_sweep() -> Last[RunSweep, Sweep] | None:
    return state.workspace().last_sweep(state.store(), state.choices().policy)


def current_sweep() -> Sweep | None:
    """Return the sweep unless it is out of date, with the user's own release in it."""
    workspace, last = state.workspace(), last_sweep()
    if workspace.saved:
        return workspace.saved.sweep
    if last is None or last.changes:
        return None
    if last.result.recommendation.status != "not_judged" and workspace.inputs.has(*PARTS):
        # The pages about that release say why it has no figures. The sweep does not need it.
        with suppress(InputError):
            own, real = workspace.inputs.basis, workspace.inputs.real_basis
            return need(BesideOwn(last.request, own, sweep=last.result, real=real))
    return last.result


def current_ranking() -> Ranking:
    workspace = state.workspace()
    if workspace.saved:
        return Ranking(workspace.saved.comparison)
    request = workspace.comparison(state.choices().policy)
    return need(request) if request else Ranking(None)


def last_search() -> Last[SearchSafer, SaferRelease] | None:
    return state.workspace().last_search(state.store(), state.choices().policy)


def safer_report(safer: SaferRelease) -> ReleaseAudit | GeneratorAudit | None:
    workspace, report = state.workspace(), safer.repaired.result.report
    context = workspace.inputs.context.for_other_release()
    return report and replace(report, context=context, demo=workspace.demo_data)


def current_cohort() -> Cohort:
    return need(OpenCohort(state.workspace().inputs.cohort))


def last_rounds() -> Last[PlayRounds, Played] | None:
    return state.workspace().last_rounds(state.store())


def rounds_audit(last: Last[PlayRounds, Played]) -> GeneratorAudit:
    workspace, choices = state.workspace(), state.choices()
    result = need(workspace.rounds_verdict(last, choices.policy, choices.prior))
    return replace(result, context=workspace.inputs.context, demo=workspace.demo_data)


def current_rounds() -> GeneratorAudit | None:
    if review := state.workspace().rounds_review:
        return review.report
    last = last_rounds()
    return rounds_audit(last) if last and not last.changes else None


def current_model() -> LoadedModel | None:
    return state.model_workspace().loaded(state.store())


def current_model_audit() -> ModelAudit | None:
    work, choices = state.model_workspace(), state.choices()
    if work.review:
        return work.review.report
    if (model := current_model()) is None:
        return None
    result = need(model.verdict(choices.policy, choices.prior))
    return replace(result, context=work.context, demo="fictional" if work.demo else None)
