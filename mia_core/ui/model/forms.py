"""The three ways to bring a model to the Models page, and the demos."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mia_core.base.errors import ChoiceNeeded
from mia_core.base.i18n import _
from mia_core.base.options import DATE_ORDERS, DECIMAL_MARKS
from mia_core.demo.models import BASE_MODEL
from mia_core.models.language import require_extra
from mia_core.models.language.plan import DEFAULT_MASKED_MODEL
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import part_name
from mia_core.report.model.text import kind_name, recipe_names
from mia_core.tables.reading.read import RawTable, Upload, read_table
from mia_core.tables.table import Part, Reading
from mia_core.texts.corpus import read_corpus
from mia_core.ui.release.columns import choice_names
from mia_core.ui.server import site
from mia_core.ui.session import state
from mia_core.ui.session.progress import run_and_show
from mia_core.ui.widgets import blocks, controls
from mia_core.ui.widgets.uploads import file_card


def demos() -> None:
    work = state.model_workspace()
    offers = {
        _("Demo: a classifier"): (
            _("A random forest that predicts readmission at a fictional hospital. No download."),
            work.open_classifier_demo,
        ),
    }
    if site.offers_model(BASE_MODEL):
        offers[_("Demo: a language model")] = (
            _(
                "Fine-tunes distilgpt2 on fictional notes with planted secrets (canaries). It "
                "downloads 350 MB once, and takes a few minutes."
            ),
            work.open_language_demo,
        )
    for column, (title, (description, start)) in zip(st.columns(2), offers.items(), strict=False):
        with column, st.container(border=True, height="stretch"):
            is_asked = st.button(title, width="stretch")
            blocks.note(description)
            if is_asked:
                run_and_show(start)


def own_model() -> None:
    forms = {"classifier": _classifier, "language_model": _language_model, "scores": _scores}
    controls.segments(_("What do you have?"), "way", {way: kind_name(way) for way in forms})
    with blocks.reporting_errors():
        forms[state.choices().way]()


def _scores() -> None:
    work = state.model_workspace()
    explanation = _(
        "One row a record, with the columns “member” (1 or 0) and “loss”. Optional: "
        "“reference_loss”, and pairs such as “shadow_1_loss” and “shadow_1_in”. The model stays "
        "with its owner."
    )
    file = file_card(work.files, "scores", kind_name("scores"), explanation)
    if file:
        sheet, decimal = _open("members", file).input.sheet, doubts().decimal
        if st.button(_("Run the audit"), type="primary"):
            run_and_show(lambda progress: work.audit_scores(file, sheet, decimal))


def _classifier() -> None:
    work = state.model_workspace()
    blocks.note(
        _(
            "A model of the kind that you choose is trained on the members, then attacked. To "
            "audit your own model, give a table of its losses or use the Python API."
        )
    )
    if not (files := _two_sets("rows")):
        return
    tables = {part: _open(part, file) for part, file in files.items()}
    names, recipes = list(tables["members"].columns), recipe_names()
    left, middle, right = st.columns(3)
    target = left.selectbox(_("Column to predict"), names, None, placeholder=_("Choose a column"))
    recipe = middle.selectbox(_("Kind of model"), list(recipes), format_func=recipes.__getitem__)
    unused = right.multiselect(_("Columns to leave out"), names, placeholder=_("Optional"))
    reading = doubts()
    if st.button(_("Run the audit"), type="primary", disabled=target is None) and target:
        sheets = {part: table.input.sheet for part, table in tables.items() if table.input.sheet}
        reading = replace(reading, roles=dict.fromkeys(unused, "ignored"), sheets=sheets)
        pair = files["members"], files["holdout"]
        run_and_show(lambda p: work.audit_classifier(pair, target, recipe, reading, p))


def _language_model() -> None:
    hosting = site.hosting()
    offered = [name for name in hosting.models if name != DEFAULT_MASKED_MODEL] if hosting else []
    if hosting and not offered:
        text = _("This server offers no language model. Ask its administrator to add yours.")
        blocks.callout(Statement("info", text))
        return
    require_extra()
    work = state.model_workspace()
    blocks.note(_("Give one text a line (.txt), JSON Lines or a CSV column."))
    files = _two_sets("texts")
    left, middle, right = st.columns([3, 3, 2])
    label, hint = _("Reference: that model before fine-tuning"), _("Optional, but much stronger")
    if hosting:
        model = left.selectbox(_("Model"), offered)
        reference = middle.selectbox(label, offered, None, placeholder=hint) or ""
        blocks.note(_("The administrator of this server chooses the models."))
    else:
        model = left.text_input(_("Model: a Hugging Face name or a folder"), placeholder=BASE_MODEL)
        reference = middle.text_input(label, placeholder=hint)
        blocks.note(_("A model that is named is downloaded. Your texts are never sent."))
    column = right.text_input(_("Column of the texts"), placeholder="text")
    if st.button(_("Run the audit"), type="primary", disabled=not files) and files:
        members, holdout = (read_corpus(file, part, column or None) for part, file in files.items())
        names = model.strip(), reference.strip() or None
        run_and_show(lambda p: work.audit_language_model(*names, (members, holdout), p))


def _two_sets(kind: str) -> dict[Part, Upload] | None:
    explanations: dict[Part, str] = {
        "members": _(
            "Records that the model was trained on: 100 at least, 500 or more if you can."
        ),
        "holdout": _("As many similar records that it never saw."),
    }
    found = {}
    for column, (part, explanation) in zip(st.columns(2), explanations.items(), strict=True):
        with column:
            name = f"{kind}-{part}"
            if file := file_card(state.model_workspace().files, name, part_name(part), explanation):
                found[part] = file
    return found if len(found) == len(explanations) else None


def _open(part: Part, file: Upload) -> RawTable:
    try:
        return read_table(file, part)
    except ChoiceNeeded as needed:
        blocks.note(needed.question)
        return read_table(file, part, st.selectbox(_("Sheet"), needed.choices, key=f"of-{part}"))


def doubts() -> Reading:
    names, offered = choice_names(), {"decimal": DECIMAL_MARKS, "date_order": DATE_ORDERS}
    labels = {"decimal": _("Decimal mark"), "date_order": _("Order of dates")}
    with st.expander(_("If numbers or dates can be read in two ways")):
        answers: dict[str, Any] = {
            option: column.selectbox(
                labels[option], choices, None, names.__getitem__, placeholder=_("Automatic")
            )
            for column, (option, choices) in zip(st.columns(2), offered.items(), strict=True)
        }
    return Reading(**answers)
