"""Setting up a sweep, and running it with a way out."""

import streamlit as st

from mia_core.api import run_sweep
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_REPEATS, parse_ks
from mia_core.synthetic.sweep.result import Sweep
from mia_core.synthetic.sweep.sweeper import SweepSettings, default_ks
from mia_core.ui.session import state
from mia_core.ui.session.progress import progress_bar


def sweep_form() -> None:
    workspace, choices = state.workspace(), state.choices()
    study = workspace.sweeper(choices.ncp).study
    last = workspace.sweep_settings or SweepSettings(
        default_ks(study.inputs["members"].rows), DEFAULT_REPEATS
    )
    names = list(study.tables["members"].columns)
    with st.form("sweep"):
        ks_at, repeats_at, target_at = st.columns([3, 1, 2])
        ks = ks_at.text_input(_("Values of k"), ", ".join(map(str, last.ks)))
        repeats = repeats_at.number_input(_("Repeats"), 1, 20, last.repeats)
        chosen = names.index(last.target) if last.target in names else None
        target = target_at.selectbox(
            _("Column to predict"), names, chosen, placeholder=_("Optional")
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            is_submitted = st.form_submit_button(_("Run the sweep"), type="primary")
            quick = st.checkbox(_("Quick: no attack, and so no recommendation"), last.quick)
    if is_submitted:
        _run(SweepSettings(parse_ks(ks), repeats, choices.policy, target, quick))


def current_sweep() -> Sweep | None:
    """The last sweep, unless ncp or the limits have changed since."""
    if saved := state.workspace().saved:
        return saved.sweep
    sweep, choices = state.workspace().sweep, state.choices()
    return sweep if sweep and (sweep.ncp, sweep.policy) == (choices.ncp, choices.policy) else None


def _run(settings: SweepSettings) -> None:
    workspace, ncp = state.workspace(), state.choices().ncp
    workspace.sweep_settings = settings
    # Any click restarts the page, which stops the sweep at its next step.
    st.button(_("Cancel"), icon=":material/close:")
    with progress_bar() as progress:
        has_own = workspace.is_ready and "holdout" in workspace.tables and not settings.quick
        own = workspace.assessment() if has_own else None
        sweep = run_sweep(workspace.sweeper(ncp), settings, own, progress)
    workspace.sweep = sweep
    state.choices().k = sweep.recommendation.k or sweep.points[len(sweep.points) // 2].k
    st.rerun()
