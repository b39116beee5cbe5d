"""Gathering the releases to compare."""

from dataclasses import replace

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _, use_language
from mia_core.demo.files import as_files
from mia_core.demo.scenarios import rivals
from mia_core.tables.reading.archives import is_zip
from mia_core.tables.reading.linked import LinkedTables, Sources
from mia_core.tables.reading.read import Upload
from mia_core.tables.table import Study
from mia_core.ui.release import columns
from mia_core.ui.session import state
from mia_core.ui.session.slot import Slot, read_slot
from mia_core.ui.widgets import blocks, controls, current, policy, uploads
from mia_core.work.release import Ranking


def add_demo_rivals() -> None:
    workspace = state.workspace()
    if workspace.demo and not workspace.inputs.rivals:
        with use_language(workspace.demo.language):
            files = {
                name: as_files(name, side) for name, side in rivals(workspace.demo.name).items()
            }
        slots = (
            replace(
                read_slot(file, "synthetic"), name=file.name if isinstance(file, Upload) else name
            )
            for name, file in files.items()
        )
        workspace.inputs = workspace.inputs.with_rivals(*slots)


def release_picker(ranking: Ranking) -> None:
    workspace = state.workspace()

    def add(files: tuple[Upload, ...]) -> None:
        is_one_release = is_linked and not any(is_zip(file.name) for file in files)
        sources: list[Sources] = [files] if is_one_release else [*files]
        slots = (read_slot(source, "synthetic") for source in sources)
        workspace.inputs = workspace.inputs.with_rivals(*workspace.inputs.rivals, *slots)

    is_linked = isinstance(workspace.inputs.tables.get("members"), LinkedTables)
    with st.container(border=True, key="rivals"):
        if workspace.demo:
            blocks.note(_("The demo's release is compared with others made from the same members."))
        else:
            label = (
                _("Add a release: all its tables at once")
                if is_linked
                else _("Add releases to compare")
            )
            uploads.uploader_of_several(label, "rivals", add, label_visibility="visible")
            for place, (name, slot) in enumerate(workspace.inputs.releases.items()):
                _release_row(f"rival-{place}", name, slot)
                if error := slot.refusal or ranking.left_out.get(name):
                    if isinstance(error, ChoiceNeeded):
                        columns.ask(error, f"rival-{place}", slot)
                    else:
                        blocks.refusal(error)
        if workspace.inputs.rivals and (study := ranking.study or current.prepared_study()):
            _options(ranking, study)


def _release_row(key: str, name: str, slot: Slot) -> None:
    workspace = state.workspace()

    def put(other: Slot | None) -> None:
        kept = (other if rival is slot else rival for rival in workspace.inputs.rivals)
        workspace.inputs = workspace.inputs.with_rivals(*filter(None, kept))

    if slot not in workspace.inputs.rivals:
        blocks.note(_("{file}, from the Data page", file=name))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        uploads.remove_button(key, lambda: put(None))
        blocks.note(name)
        uploads.sheet_picker(
            key,
            slot,
            lambda book, sheet: put(read_slot(book, "synthetic", sheet, slot)),
            may_link=True,
        )


def _options(ranking: Ranking, study: Study) -> None:
    workspace = state.workspace()
    target = workspace.inputs.target
    names = [
        column.name
        for column in study.columns
        if column.name in (*study.real["members"].columns, target)
    ]
    controls.select(
        _("Column to predict"),
        ("target", target, lambda name: workspace.change(target=name)),
        names,
        may_clear=True,
        placeholder=_("Optional"),
        width=360,
    )
    if ranking.target_refusal:
        blocks.refusal(ranking.target_refusal)
    policy.assumptions(study)
