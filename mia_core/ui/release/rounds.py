"""Starting rounds, with a built-in generator or with a vendor. No command is ever run here."""

from contextlib import suppress
from functools import partial
from pathlib import PurePosixPath

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.options import DEFAULT_ROUNDS
from mia_core.generators.registry import generator_kind
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import generator_names, k_name
from mia_core.synthetic.question import ask
from mia_core.synthetic.rounds.exchange import notes_among, plan_notice, releases_among
from mia_core.tables.reading.archives import files_of, is_zip, zipped
from mia_core.tables.reading.read import Upload
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, current, downloads, jobs, policy, uploads
from mia_core.ui.widgets.form import Form
from mia_core.work.rounds import Returned
from mia_core.workflows import plan_rounds


def rounds_forms() -> None:
    workspace = state.workspace()
    inputs = workspace.inputs
    blocks.note(
        _("The cohort is {file}, loaded as the members.", file=inputs.slots["members"].name)
    )
    if inputs.has("holdout"):
        blocks.note(
            _("The holdout takes no part. To include it, load the whole table as the members.")
        )
    left, right = st.columns(2)
    with left, st.container(border=True, height="stretch", key="built-in"):
        _built_in()
    with right, st.container(border=True, height="stretch", key="vendor"), jobs.waiting():
        _vendor()
    if inputs.has("synthetic"):
        attach = partial(setattr, workspace, "attaches_release")
        controls.checkbox(
            _("The loaded release was made from this cohort by the same generator: check it too"),
            ("attach", workspace.attaches_release, attach),
        )


def _built_in() -> None:
    workspace = state.workspace()
    blocks.heading(
        _("A built-in generator"), _("It takes about a minute for a few hundred people.")
    )
    form = Form(workspace.form, "rounds")
    generator = form.select(_("Generator"), "generator", generator_names())
    most = max(5, workspace.inputs.tables["members"].input.rows // 2)
    k = form.number(
        k_name(generator),
        f"k-{generator}",
        min(generator_kind(generator).default_k, most),
        (2, most),
    )
    request = partial(workspace.built_in_rounds, generator, k)
    jobs.button(_("Play the rounds"), "rounds", request, type="primary")


def _vendor() -> None:
    workspace = state.workspace()
    explanation = _(
        "The plan holds {count} extracts of the cohort, which are personal data, and a request "
        "that tells the vendor what to do.",
        count=DEFAULT_ROUNDS,
    )
    blocks.heading(_("A vendor's engine"), explanation)
    cohort, name = current.current_cohort(), "PERSONAL-DATA_rounds_plan.zip"
    policy.claim_editor()
    question = workspace.inputs.claiming(ask())
    if question.epsilon is not None:
        blocks.note(
            _("The plan then has further extracts with fictional people, to test that claim.")
        )
    downloads.download(
        _("Download the plan"),
        "plan",
        name,
        lambda: zipped(plan_rounds(cohort, DEFAULT_ROUNDS, question)),
    )
    blocks.findings(plan_notice(cohort))
    blocks.note(_("Then upload the zip file that comes back, with the plan's manifest.json."))
    uploads.uploader_of_several(_("The releases"), "returned", _receive)
    for place, file in enumerate(workspace.returned):
        notes = notes_among(_paths(file))
        detail = _("Not read, as they are no tables: {files}.", files=notes) if notes else ""
        with st.container(horizontal=True, vertical_alignment="center"):
            blocks.callout(Statement("info", file.upload.name, detail))
            uploads.remove_button(f"returned-{place}", partial(_remove, file))
    if replaced := workspace.form.get("replaced"):
        blocks.note(_("It took the place of {files}.", files=replaced))
    if workspace.returned and state.store().result(workspace.vendor_rounds()) is None:
        blocks.callout(Statement("warning", _("No verdict on this page is about these files yet.")))
    if workspace.returned:
        jobs.button(_("Judge the releases"), "vendor", workspace.vendor_rounds, type="primary")


def _receive(files: tuple[Upload, ...]) -> None:
    """Add them to those that are there. Only releases for the same rounds give way."""
    workspace, new = state.workspace(), [Returned.of(file) for file in files]
    names, rounds = {file.name for file in files}, set().union(*map(_releases, new))
    has_manifest = any(file.is_manifest for file in new)
    leaving = [
        old
        for old in workspace.returned
        if old.upload.name in names or rounds & _releases(old) or (has_manifest and old.is_manifest)
    ]
    workspace.returned = (*(old for old in workspace.returned if old not in leaving), *new)
    workspace.form["replaced"] = [f.upload.name for f in leaving if f.upload.name not in names]


def _remove(file: Returned) -> None:
    workspace = state.workspace()
    workspace.returned = tuple(other for other in workspace.returned if other is not file)
    workspace.form.pop("replaced", None)


def _paths(file: Returned) -> list[str]:
    """A damaged zip has none here: judging it says why."""
    with suppress(InputError):
        return list(files_of(file.upload)) if is_zip(file.upload.name) else [file.upload.name]
    return []


def _releases(file: Returned) -> set[str]:
    """Return the path of each release in it, from its round's name on."""
    tables = map(PurePosixPath, releases_among(_paths(file)))
    return {
        table.stem if any(map(str.isdigit, table.stem)) else f"{table.parent.name}/{table.stem}"
        for table in tables
    }
