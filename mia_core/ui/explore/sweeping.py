"""Setting up a sweep, and making its files."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_REPEATS, Ncp, parse_ks
from mia_core.generators.registry import DEFAULT_GENERATOR
from mia_core.report.findings.wording import word_finding
from mia_core.report.rounds.text import method_name
from mia_core.report.sweep.text import file_statement
from mia_core.synthetic.rounds.sources import built_in_method
from mia_core.synthetic.search.sweep import default_ks
from mia_core.synthetic.sweep_result import Sweep
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, downloads, jobs, policy
from mia_core.ui.widgets.form import Form
from mia_core.ui.widgets.results import subject_line
from mia_core.work.experiment import Last
from mia_core.work.search import RealStudy, RunSweep, SweepFile

_MOST_REPEATS = 20


def chosen_generator() -> str:
    return str(state.workspace().form.get("sweep-generator", DEFAULT_GENERATOR))


def sweep_form() -> None:
    workspace, choices = state.workspace(), state.choices()
    study, _rank = jobs.need(RealStudy(workspace.inputs.real_basis))
    form, usual = Form(workspace.form, "sweep"), default_ks(study.inputs["members"].rows)
    with st.container(border=True, key="sweep"):
        ks_at, repeats_at, target_at = st.columns([3, 1, 2])
        with ks_at:
            ks = form.text(_("Values of k"), "ks", ", ".join(map(str, usual)))
        with repeats_at:
            repeats = form.number(_("Repeats"), "repeats", DEFAULT_REPEATS, (1, _MOST_REPEATS))
        with target_at:
            names = list(study.tables["members"].columns)
            target = form.select(_("Column to predict"), "target", names, _("Optional"))
        quick = form.checkbox(_("Quick: no attack, and so no recommendation"), "quick")
        jobs.button(
            _("Run the sweep"),
            "sweep",
            lambda: workspace.sweep(
                choices.policy, chosen_generator(), parse_ks(ks), repeats, target, quick
            ),
            shows_top=False,
            type="primary",
        )
    policy.assumptions(study)


def file_request(
    last: Last[RunSweep, Sweep], k: int, remedy: str | None = None, *, in_order: bool = False
) -> SweepFile:
    real = state.workspace().inputs.real_basis
    return SweepFile(last.request, k, remedy, in_order, sweep=last.result, real=real)


def offer_file(label: str, key: str, name: str, request: SweepFile) -> None:
    """Draw a download and, once its file is made, that file's own verdict."""
    downloads.download_from(
        label, key, name, lambda worker: worker.get(request).content, request.lane
    )
    if file := state.store().result(request):
        sweep = request.sweep
        made_by = settings_name(sweep.generator, sweep.ncp, [request.k])
        subject = subject_line(request.made_by.question, made_by)
        blocks.callout(file_statement(file), subject=subject)
        said = map(word_finding, file.findings)
        blocks.bullets(f"{statement.text} {statement.detail}".strip() for statement in said)
    else:
        blocks.note(_("The file is made with a secret seed, then audited. Its verdict comes here."))


def settings_name(generator: str, ncp: Ncp, ks: Sequence[int]) -> str:
    """Return the generator with its settings, for one k or for all that were tried."""
    method = built_in_method(generator, ks[0], ncp)
    return method_name(replace(method, settings={**method.settings, "k": " / ".join(map(str, ks))}))
