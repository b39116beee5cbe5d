"""For a user with no holdout yet: cut the original table in two."""

from functools import partial

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_HOLDOUT_SHARE
from mia_core.report.common.blocks import Statement
from mia_core.report.common.validity import split_advice
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.split import Split, split_table
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks


def splitter() -> None:
    workspace = state.own_workspace()
    if "holdout" in state.workspace().tables and not workspace.split:
        return
    st.header(_("No holdout yet?"))
    with st.container(border=True, key="splitter"):
        if workspace.split:
            _downloads(workspace.split)
        elif original := workspace.tables.get("members"):
            _form(original)
        else:
            blocks.note(
                _(
                    "Upload your whole original table as Members. You can then cut it in two "
                    "here, before you generate the release."
                )
            )


def _form(original: RawTable) -> None:
    blocks.note(_("Cut {file} at random into members and holdout.", file=original.label))
    if "synthetic" in state.own_workspace().tables:
        blocks.callout(
            Statement(
                "warning",
                _("Cutting a holdout now cannot test the release that you have loaded."),
                _(
                    "It was made from all these rows. It will have to be made again, from the "
                    "members alone."
                ),
            )
        )
    with st.form("split", border=False):
        share_at, seed_at, strata_at, people_at = st.columns([2, 1, 2, 2])
        share = share_at.slider(_("Holdout (%)"), 5, 50, round(100 * DEFAULT_HOLDOUT_SHARE), 5)
        seed = seed_at.number_input(_("Seed"), min_value=0, value=0)
        names, none = list(original.columns), _("Optional")
        stratify = strata_at.selectbox(_("Keep the same mix of"), names, None, placeholder=none)
        group = people_at.selectbox(
            _("Keep together the rows of each"), names, None, placeholder=none
        )
        if not st.form_submit_button(_("Cut the table")):
            return
    try:
        split = split_table(original, share=share / 100, seed=seed, stratify=stratify, group=group)
    except InputError as error:
        blocks.callout(Statement("bad", str(error)))
        return
    state.own_workspace().cut(split)
    st.rerun()


def _downloads(split: Split) -> None:
    done = _("The table was cut into {members} members and {holdout} holdout rows.", **split.sizes)
    blocks.callout(Statement("warning", done, split_advice()))
    blocks.findings(split.findings)
    with st.container(horizontal=True):
        for name, label in (
            ("members", _("Download the members")),
            ("holdout", _("Download the holdout")),
        ):
            content = partial(split.csv, holdout=name == "holdout")
            st.download_button(label, content, f"{name}.csv", "text/csv", on_click="ignore")
        if split.table is state.own_workspace().tables.get("members"):
            st.button(_("Use them as members and holdout"), on_click=_use, args=(split,))
        st.button(_("Close"), on_click=setattr, args=(state.own_workspace(), "split", None))
    blocks.note(_("Both files hold personal data."))


def _use(split: Split) -> None:
    workspace = state.own_workspace()
    workspace.load("members", Upload("members.csv", split.csv(holdout=False)))
    workspace.load("holdout", Upload("holdout.csv", split.csv(holdout=True)))
    # Any release loaded so far was made before the cut, so it has seen the holdout.
    workspace.remove("synthetic")
