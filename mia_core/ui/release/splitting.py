"""For a user with no holdout yet: cut the original table in two."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_HOLDOUT_SHARE
from mia_core.report.common.blocks import Statement
from mia_core.report.common.validity import split_advice, split_sentence
from mia_core.tables.reading.archives import zipped
from mia_core.tables.reading.linked import LinkedTables
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.split import Split, split_table
from mia_core.ui.release.person import household_editor, person_editor
from mia_core.ui.session import state
from mia_core.ui.session.slot import Slot, read_slot
from mia_core.ui.widgets import blocks, uploads
from mia_core.ui.widgets.downloads import download
from mia_core.ui.widgets.form import Form
from mia_core.ui.widgets.loading import stale_cut

_MOST_SEED = 2**32 - 1


def splitter() -> None:
    workspace = state.workspace()
    inputs = workspace.inputs
    if workspace.saved or inputs.refused or (inputs.has("holdout") and not inputs.cut):
        return
    st.header(_("No holdout yet?"))
    with st.container(border=True, key="splitter"):
        if inputs.cut and (stale := stale_cut(inputs)):
            blocks.callout(stale, is_error=True)
            _form(inputs.cut.split.table)
        elif inputs.cut:
            _downloads(inputs.cut.split)
        elif original := inputs.tables.get("members"):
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
    if state.workspace().inputs.releases:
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
    workspace = state.workspace()
    if original is workspace.inputs.tables.get("members"):
        blocks.heading(
            _("Can a person have several rows?"), _("They must all go to the same side.")
        )
        person_editor(None, "cut-person")
        if workspace.inputs.tables.keys() == {"members"} and not workspace.inputs.cut:
            household_editor()
    form, names, none = Form(workspace.form, "split"), list(original.columns), _("Optional")
    share_at, seed_at, strata_at = st.columns([2, 1, 2])
    with share_at:
        share = form.slider(
            _("Holdout (%)"), "share", round(100 * DEFAULT_HOLDOUT_SHARE), (5, 50), 5
        )
    with seed_at:
        seed = form.number(_("Seed"), "seed", 0, (0, _MOST_SEED))
    with strata_at:
        stratify = form.select(_("Keep the same mix of"), "strata", names, none)
    previous = _previous_members()
    if st.button(_("Cut the table"), disabled=previous is None):
        with blocks.reporting_errors():
            split = split_table(
                original,
                workspace.inputs.reading,
                share=share / 100,
                seed=seed,
                stratify=stratify,
                previous=previous or (),
            )
            workspace.inputs = workspace.inputs.with_cut(split)
            st.rerun()


def _previous_members() -> list[RawTable] | None:
    """Ask for the members of an earlier cut. Return None while that file is refused."""
    workspace = state.workspace()

    def keep(files: tuple[Upload, ...] | None) -> None:
        workspace.form["previous"] = files and read_slot(files, "members")

    slot: Slot | None = workspace.form.get("previous")
    label = _("If a release was already made: its members, who must stay members")
    uploads.uploader_of_several(label, "previous", keep, label_visibility="visible")
    if slot is None:
        return []
    with st.container(horizontal=True, vertical_alignment="center"):
        uploads.remove_button("previous", partial(keep, None))
        blocks.note(slot.name)
    if slot.refusal:
        blocks.refusal(slot.refusal)
    return [slot.table] if slot.table else None


def _downloads(split: Split) -> None:
    workspace = state.workspace()
    blocks.callout(Statement("warning", split_sentence(split), split_advice()))
    blocks.findings(split.findings)
    if any(finding.code == "split_small" for finding in split.findings):
        st.page_link("pages/rounds.py", label=_("Audit by rounds"), icon=":material/sync:")
    with st.container(horizontal=True):
        for name, label in (
            ("members", _("Download the members")),
            ("holdout", _("Download the holdout")),
        ):
            make: Callable[..., bytes] = split.csv
            ending = "csv"
            if isinstance(split.table, LinkedTables):
                make, ending = partial(_zipped, split), "zip"
            elif split.is_of_workbook:
                make, ending = split.workbook, "xlsx"
            download(label, name, f"{name}.{ending}", partial(make, holdout=name == "holdout"))
        if not (workspace.inputs.uses_cut and workspace.inputs.has("holdout")):
            st.button(_("Use them as members and holdout"), on_click=_use)
        # A cut that is in use is kept, to notice when it goes out of date.
        if not workspace.inputs.uses_cut:
            st.button(_("Close"), on_click=workspace.change, kwargs={"cut": None})
    blocks.note(_("Both files hold personal data."))


def _zipped(split: Split, *, holdout: bool) -> bytes:
    return zipped(split.files(holdout=holdout))


def _use() -> None:
    workspace = state.workspace()
    workspace.inputs = workspace.inputs.using_cut()
