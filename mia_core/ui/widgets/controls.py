"""Widgets bound to the browser's choices, which outlive a change of page or language."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from mia_core.base.i18n import _, current_language
from mia_core.base.options import Ncp
from mia_core.report.common.terms import ncp_name, variant_name
from mia_core.synthetic.metrics.view import VARIANTS
from mia_core.ui.session import state


def bound(choice: str, scope: object = "") -> dict[str, Any]:
    """Arguments that tie a widget to a field of ``Choices``. A new ``scope`` makes a new widget."""
    key = f"{choice}-{current_language()}{scope}"
    st.session_state[key] = getattr(state.choices(), choice)
    return {"key": key, "on_change": _saver(choice, key)}


def bound_limit(name: str) -> dict[str, Any]:
    """Likewise, for a limit of the policy."""
    key = f"{name}-{current_language()}"
    st.session_state[key] = getattr(state.choices().policy, name)

    def save() -> None:
        state.choices().policy = replace(state.choices().policy, **{name: st.session_state[key]})

    return {"key": key, "on_change": save}


def segments(label: str, choice: str, names: Mapping[Any, str], **options: Any) -> None:
    st.segmented_control(
        label, list(names), format_func=names.__getitem__, required=True, **bound(choice), **options
    )


def settings(offered: list[Ncp], shown: Ncp) -> None:
    """The choice of ``ncp`` and of the variant."""
    names = {ncp: ncp_name(ncp) for ncp in offered}
    arguments = bound("ncp", offered)
    st.session_state[arguments["key"]] = shown
    with st.container(border=True):
        left, right = st.columns([3, 2], gap="large")
        with left:
            label = _("Level of detail (ncp): how many summary axes of the data are compared")
            if len(offered) > 1:
                st.select_slider(label, offered, format_func=names.__getitem__, **arguments)
            else:
                st.caption(_("There is only one value of ncp to show."))
        with right:
            segments(_("Variant"), "variant", {name: variant_name(name) for name in VARIANTS})


def _saver(choice: str, key: str) -> Callable[[], None]:
    return lambda: setattr(state.choices(), choice, st.session_state[key])
