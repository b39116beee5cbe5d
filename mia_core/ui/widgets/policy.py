"""The user's limits, and what they assume of the attacker."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import streamlit as st

from mia_core.base.i18n import _
from mia_core.base.options import MOST_EPSILON
from mia_core.base.policy import LIMITS
from mia_core.tables.table import Study
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls


def policy_editor(names: Collection[str] = LIMITS) -> None:
    choices = state.choices()

    def save(name: str, limit: float) -> None:
        choices.policy = replace(choices.policy, **{name: limit})

    with st.container(border=True, key="policy"):
        blocks.heading(
            _("Your limits"), _("The defaults are this tool's convention. No law sets them.")
        )
        columns = st.columns(len(names), vertical_alignment="bottom")
        for column, name in zip(columns, names, strict=True):
            with column:
                value = getattr(choices.policy, name)
                controls.number(
                    _(LIMITS[name].label), name, value, partial(save, name), (0.0, 100.0)
                )


def known_columns_picker(study: Study) -> None:
    workspace = state.workspace()
    known, compared = workspace.inputs.known, study.compared
    controls.multiselect(
        _("What does the attacker know about the person?"),
        ("known", known, lambda names: workspace.change(known=names)),
        [column.name for column in study.columns if column.name in (*compared, *known)],
        placeholder=_("Every column (the cautious choice)"),
    )


def attacker_pickers(study: Study) -> None:
    known_columns_picker(study)
    workspace, compared = state.workspace(), study.compared

    def save(aim: str, names: tuple[str, ...]) -> None:
        workspace.change(**{aim: names})

    for aim, label, default in (
        (
            "sensitive",
            _("Which columns would do harm if they were learnt?"),
            _("None in particular: all are tried"),
        ),
        ("party", _("Which columns does one of the two parties hold?"), _("Several random halves")),
    ):
        chosen = getattr(workspace.inputs, aim)
        controls.multiselect(
            label,
            (aim, chosen, partial(save, aim)),
            [column.name for column in study.columns if column.name in (*compared, *chosen)],
            placeholder=default,
        )


def assumptions(study: Study) -> None:
    with st.expander(_("The attacker and your limits, which hold on every page")):
        attacker_pickers(study)
        policy_editor()


def claim_editor() -> None:
    workspace = state.workspace()
    inputs = workspace.inputs

    def claim(is_claimed: bool) -> None:
        workspace.change(epsilon=1.0 if is_claimed else None)

    label = _("The maker of the generator claims differential privacy")
    controls.checkbox(label, ("claims", inputs.epsilon is not None, claim))
    if inputs.epsilon is not None:
        limits = {"epsilon": MOST_EPSILON, "delta": 1.0}
        labels = _("Claimed epsilon"), _("Claimed delta")
        for place, (name, most), label in zip(st.columns(2), limits.items(), labels, strict=True):
            with place:
                save = partial(_change, name)
                controls.number(label, name, getattr(inputs, name), save, (0.0, most))


def _change(field: str, value: object) -> None:
    state.workspace().change(**{field: value})


def prior_picker() -> None:
    names = {
        1 / size: _("1 in {candidates}", candidates=size) for size in (2, 10, 100, 1_000, 10_000)
    }
    controls.segments(
        _("How many of the attacker's candidates are members?"), controls.choice("prior"), names
    )
