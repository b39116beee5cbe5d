"""The path from data to a report: where each step stands, and the one step to take next."""

from dataclasses import dataclass, replace
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mia_core.base.errors import InputError
from mia_core.base.findings import about
from mia_core.base.i18n import _
from mia_core.report.common.terms import Audit
from mia_core.report.common.verdict import outcome_name
from mia_core.report.document.verdict import remedies
from mia_core.report.findings.wording import word_finding
from mia_core.ui.session import state
from mia_core.ui.session.state import Reported
from mia_core.ui.widgets import blocks, loading
from mia_core.ui.widgets.results import is_repairable

_MODEL_PAGES = ("models", "defences")
_ICONS = {
    "to_do": ":material/radio_button_unchecked:",
    "pass": ":green[:material/check_circle:]",
    "fail": ":red[:material/cancel:]",
    "inconclusive": ":orange[:material/error:]",
}


@dataclass(frozen=True)
class Step:
    page: str
    standing: str
    mark: Literal["to_do", "pass", "fail", "inconclusive"] = "to_do"


@dataclass(frozen=True)
class Next:
    page: str
    sentence: str
    # The result that it is about, which the Report page then opens on.
    subject: Reported = "release"


def lead_the_way(top: DeltaGenerator) -> None:
    """Draw the steps at the ``top`` of the page, and the next one here."""
    tab = state.tab()
    page = tab.page
    is_model = page in _MODEL_PAGES or (page == "report" and tab.reported == "model")
    steps, following = _of_model() if is_model else _of_release()
    if page != "report":
        tab.reported = "model" if is_model else following.subject
    names = _("Data"), _("Verdict"), _("Remedy"), _("Report")
    with top, st.container(horizontal=True, gap="xsmall"):
        for number, (name, step) in enumerate(zip(names, steps, strict=True), start=1):
            words = _("{step}: {standing}", step=f"**{number} · {name}**", standing=step.standing)
            label = f"{_ICONS[step.mark]} {words}"
            st.page_link(f"pages/{step.page}.py", label=label)
    with st.container(border=True, key="next", gap="xsmall"):
        blocks.heading(_("Next step"), following.sentence)
        if following.page != page:
            label, icon = _links()[following.page], ":material/arrow_forward:"
            st.page_link(f"pages/{following.page}.py", label=label, icon=icon)


def _links() -> dict[str, str]:
    return {
        "data": _("Go to the data"),
        "protection": _("Go to the verdict"),
        "attacks": _("Go to the attacks"),
        "rounds": _("Go to the rounds"),
        "safer": _("Go to the safer release"),
        "models": _("Go to the model"),
        "defences": _("Go to the defences"),
        "report": _("Go to the report"),
    }


def _of_release() -> tuple[list[Step], Next]:
    workspace = state.workspace()
    if review := workspace.review or workspace.rounds_review:
        return _of_saved(review.report, "protection" if workspace.review else "rounds", "safer")
    data, lack = _data()
    release, rounds = _verdicts()
    result = _governing(release, rounds)
    last = workspace.last_search(state.store(), state.choices().policy)
    search = last.result if last and not last.changes else None
    is_found = bool(search and search.content)
    page = "rounds" if result and result.kind == "generator" else "protection"
    remedy = _remedy(result, "attacks" if result and not is_repairable(result) else "safer")
    if search:
        standing = _("a release passes") if is_found else _("none found")
        remedy = Step("safer", standing, "pass" if is_found else "inconclusive")
    steps = [data, _judged(result, page), remedy, _report(bool(result) or is_found)]
    is_passed = bool(result and result.verdict == "pass")
    if is_found and not is_passed:
        sentence = _("Download the safer release, then file its report.")
        return steps, Next("report", sentence, "safer")
    if data.mark == "inconclusive" and lack:
        return steps, lack
    is_unsettled = result is None or (result is release and result.verdict == "inconclusive")
    if rounds and rounds.verdict == "pass" and is_unsettled and not workspace.attaches_release:
        sentence = _(
            "The generator passes, but the loaded release took no part in that. If it comes from "
            "this generator, tick the box on the Rounds page to have it checked."
        )
        return steps, Next(
            "rounds", sentence, "generator" if state.tab().page == "rounds" else "release"
        )
    if result is None:
        return steps, lack or Next("protection", _("The tables are ready: get the verdict."))
    if result.verdict == "fail" and search:
        following = Next("report", _("Do not share this release. File the report of its failure."))
    elif result.verdict == "fail" and not is_repairable(result):
        following = Next(
            "attacks", _("Do not share this release. See where it leaks, and what to do.")
        )
    elif result.verdict == "fail":
        following = Next("safer", _("Do not share this release. Look for one that passes."))
    else:
        following = _after_pass(result) if is_passed else _way_out(result)
    return steps, replace(following, subject=result.kind)


def _data() -> tuple[Step, Next | None]:
    workspace = state.workspace()
    inputs = workspace.inputs
    if refusal := loading.refusal_statement(inputs):
        return Step("data", _("to correct"), "inconclusive"), Next("data", refusal.text)
    if stale := loading.stale_cut(inputs):
        return Step("data", _("to correct"), "inconclusive"), Next("data", stale.text)
    if not inputs.is_ready:
        standing = _("incomplete") if inputs.tables else _("to load")
        return Step("data", standing), Next("data", loading.missing_sentence(inputs))
    asked = inputs.basis, workspace.audit(state.choices().policy, state.choices().prior)
    if any(isinstance(state.store().failure(request), InputError) for request in asked):
        sentence = _("Settle what keeps the tables from being read.")
        return Step("data", _("to correct"), "inconclusive"), Next("data", sentence)
    return Step("data", _("demo") if workspace.demo else _("loaded"), "pass"), None


def _verdicts() -> tuple[Audit | None, Audit | None]:
    """Return those of the release and of the rounds, if they are there and current."""
    workspace, choices, store = state.workspace(), state.choices(), state.store()
    release = rounds = None
    if workspace.inputs.is_ready:
        audit = workspace.audit(choices.policy, choices.prior)
        release = store.result(audit) or store.result(audit.verdict_alone)
    if (last := workspace.last_rounds(store)) and not last.changes:
        rounds = store.result(workspace.rounds_verdict(last, choices.policy, choices.prior))
    return release, rounds


def _governing(release: Audit | None, rounds: Audit | None) -> Audit | None:
    """Rounds speak for a loaded release only if it was attached, and never outweigh its Fail."""
    tab = state.tab()
    if tab.page == "report" and tab.reported != "safer":
        return rounds if tab.reported == "generator" else release
    if rounds is None:
        return release
    if tab.page == "rounds" and rounds.verdict != "pass":
        return rounds
    is_covered = rounds.inputs.get("synthetic") or not state.workspace().inputs.is_ready
    return rounds if is_covered and not (release and release.verdict == "fail") else release


def _of_model() -> tuple[list[Step], Next]:
    work, choices, store = state.model_workspace(), state.choices(), state.store()
    if work.review:
        return _of_saved(work.review.report, "models", "defences")
    model = work.loaded(store)
    result = store.result(model.verdict(choices.policy, choices.prior)) if model else None
    remedy = _remedy(result, "defences")
    if result and result.defences:
        is_enough = any(trial.after.verdict == "pass" for trial in result.defences)
        standing = _("defences tried: {count}", count=len(result.defences))
        remedy = Step("defences", standing, "pass" if is_enough else "inconclusive")
    standing = _("demo") if work.demo else _("loaded") if result else _("to load")
    data = Step("models", standing, "pass" if result else "to_do")
    steps = [data, _judged(result, "models"), remedy, _report(bool(result))]
    if not (model and result):
        return steps, Next("models", _("Give a model's files and run its audit, or try a demo."))
    if result.verdict == "fail" and (model.classifier or model.language) and not result.defences:
        return steps, Next("defences", _("Do not share this model. Measure what a defence gains."))
    if result.verdict == "inconclusive" and (advice := _first_remedy(result)):
        return steps, Next("models", advice)
    return steps, _filing()


def _of_saved(result: Audit, page: str, remedy: str) -> tuple[list[Step], Next]:
    data = Step(page if result.kind != "release" else "data", _("saved report"), "pass")
    steps = [data, _judged(result, page), Step(remedy, _("needs the data")), _report(True)]
    return steps, Next(
        "report", _("Download this report, or compare it with a later one."), result.kind
    )


def _judged(result: Audit | None, page: str) -> Step:
    if result is None or result.verdict is None:
        return Step(page, _("to do"))
    standing = outcome_name(result.verdict)
    if result.kind == "generator":
        standing = _("{verdict}, by rounds", verdict=standing)
    return Step(page, standing, result.verdict)


def _remedy(result: Audit | None, page: str) -> Step:
    if result and result.verdict == "pass":
        return Step(page, _("not needed"), "pass")
    return Step(page, _("to do") if result and result.verdict == "fail" else _("if it fails"))


def _report(is_ready: bool) -> Step:
    return Step("report", _("ready"), "pass") if is_ready else Step("report", _("to do"))


def _filing() -> Next:
    return Next("report", _("Add the context, download the PDF, then sign and file it."))


def _after_pass(result: Audit) -> Next:
    if result.kind == "generator" and result.inputs.get("synthetic") is None:
        return Next("report", f"{_filing().sentence} {remedies(result)[0]}")
    if any(finding.code == "judged_as_shuffled" for finding in result.findings):
        return Next("report", f"{_('Share only the shuffled release.')} {_filing().sentence}")
    return _filing()


def _way_out(result: Audit) -> Next:
    """Return the first remedy of an inconclusive audit, and the page where it is applied."""
    first, advice = result.verdict_reasons[:1], _first_remedy(result)
    page = "data"
    if result.kind == "generator" or any(
        reason.code == "no_holdout" or reason.values.get("rows_needed", 0) is None
        for reason in first
    ):
        page = "rounds"
    elif about(first, "holdout_unseen") or about(first, "disclosed"):
        page = "attacks"
    return Next(page, advice) if advice else _filing()


def _first_remedy(result: Audit) -> str:
    """A remedy alone would not say what it is about."""
    said = (word_finding(reason) for reason in result.verdict_reasons)
    return next((f"{each.text} {each.detail}" for each in said if each.detail), "")
