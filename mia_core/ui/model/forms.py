"""The three ways to bring a model to the Models page, and the demos."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import streamlit as st

from mia_core.base.i18n import _, current_language
from mia_core.base.progress import Progress
from mia_core.defences.assessment import ModelAssessment
from mia_core.demo.models import BASE_MODEL
from mia_core.models.language import require_extra
from mia_core.models.language.plan import DEFAULT_MASKED_MODEL
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import part_name
from mia_core.report.model.text import kind_name, recipe_names
from mia_core.tables.table import Part
from mia_core.texts.corpus import read_corpus
from mia_core.ui.model import files, opening, questions, scores
from mia_core.ui.server import site
from mia_core.ui.session import state
from mia_core.ui.session.model_workspace import ModelWorkspace, Way
from mia_core.ui.widgets import blocks, controls, jobs
from mia_core.ui.widgets.form import Form
from mia_core.work.model import AddAttacks, AuditModel
from mia_core.workflows import assess_scores


def demos() -> None:
    offers = {
        _("Demo: a classifier"): (
            _("A random forest that predicts readmission at a fictional hospital. No download."),
            opening.classifier_demo,
        ),
    }
    if site.offers_model(BASE_MODEL):
        offers[_("Demo: a language model")] = (
            _(
                "Fine-tunes distilgpt2 on fictional notes with planted secrets (canaries). It "
                "downloads 350 MB once, and takes a few minutes."
            ),
            opening.language_demo,
        )
    for column, (title, (description, start)) in zip(st.columns(2), offers.items(), strict=False):
        with column, st.container(border=True, height="stretch"):
            _demo_button(title, start)
            blocks.note(description)


def own_model() -> None:
    forms = {"classifier": _classifier, "language_model": _language_model, "scores": _scores}
    controls.segments(
        _("What do you have?"), controls.choice("way"), {way: kind_name(way) for way in forms}
    )
    with blocks.reporting_errors():
        forms[state.choices().way]()


def _demo_button(title: str, work: Callable[[Progress], ModelAssessment]) -> None:
    session, name = state.session(), work.__name__
    request = AuditModel(name, {"demo": name}, {"language": current_language()}, work=work)

    def open_it() -> None:
        if not (session.guest_model and session.guest_model.demo == request):
            session.guest_model = ModelWorkspace(demo=request)

    jobs.button(title, name, lambda: request, prepare=open_it, width="stretch")


def _scores() -> None:
    explanation = _(
        "One row a record, with the columns “member” (1 or 0) and “loss”. In place of the loss: "
        "“label”, and one column such as “p_yes” for the probability of each class. Optional: "
        "“group”, “reference_loss”, and pairs such as “shadow_1_loss” and “shadow_1_in”. The "
        "model stays with its owner."
    )
    table = files.table_card("scores", "scores", "members", kind_name("scores"), explanation)
    decimal = questions.reading("scores").decimal
    if table := table and scores.understood(table, decimal):
        _run_button("scores", lambda _progress: assess_scores(table, None, decimal))


def _classifier() -> None:
    blocks.note(
        _(
            "A model of the kind that you choose is trained on the members, then attacked. To "
            "audit your own model, give a table of its losses or use the Python API."
        )
    )
    members, holdout = (
        files.table_card("classifier", f"rows-{part}", part, *texts) for part, texts in _two_sets()
    )
    if not (members and holdout):
        return
    form, names = _form("classifier"), list(members.columns)
    left, middle, right = st.columns(3)
    with left:
        target = form.select(_("Column to predict"), "target", names, _("Choose a column"))
        tasks = {"categorical": _("Classes"), "numeric": _("A quantity (regression)")}
        role = form.select(_("What it holds"), "task", tasks, _("Automatic"))
    with middle:
        recipe = form.select(
            _("Kind of model"), "recipe", recipe_names(regression=role == "numeric")
        )
    with right:
        unused = form.multiselect(_("Columns to leave out"), "unused", names, _("Optional"))
        person = form.select(_("Column that names the person"), "person", names, _("Automatic"))
    roles = dict.fromkeys(unused, "ignored") | ({target: role} if target and role else {})
    reading = replace(questions.reading("classifier"), roles=roles, person=person)
    _run_button(
        "classifier",
        partial(opening.classifier, (members, holdout), target, recipe, reading),
        is_ready=target is not None,
    )


def _language_model() -> None:
    hosting = site.hosting()
    offered = [name for name in hosting.models if name != DEFAULT_MASKED_MODEL] if hosting else []
    if hosting and not offered:
        text = _("This server offers no language model. Ask its administrator to add yours.")
        blocks.callout(Statement("info", text))
        return
    require_extra()
    blocks.note(
        _(
            "Give one text a line (.txt), JSON Lines or a CSV column. For conversations, give JSON "
            "Lines with “messages”."
        )
    )
    members, holdout = (
        files.text_card("language_model", f"texts-{part}", *texts) for part, texts in _two_sets()
    )
    form, (left, middle, right) = _form("language_model"), st.columns([3, 3, 2])
    label, hint = _("Reference: that model before fine-tuning"), _("Optional, but much stronger")
    with left:
        if hosting:
            model = form.select(_("Model"), "model", offered)
        else:
            model = form.text(
                _("Model: a Hugging Face name or a folder"), "model", placeholder=BASE_MODEL
            )
    with middle:
        if hosting:
            reference = form.select(label, "reference", offered, hint) or ""
        else:
            reference = form.text(label, "reference", placeholder=hint)
    with right:
        column = form.text(_("Column of the texts"), "column", placeholder="text") or None
    blocks.note(
        _("The administrator of this server chooses the models.")
        if hosting
        else _("A model that is named is downloaded. Your texts are never sent.")
    )

    def run(progress: Progress) -> ModelAssessment:
        assert members
        assert holdout
        texts = read_corpus(members, "members", column), read_corpus(holdout, "holdout", column)
        return opening.language_model(model.strip(), reference.strip() or None, texts, progress)

    _run_button("language_model", run, is_ready=bool(members and holdout))


def _form(way: Way) -> Form:
    return Form(state.session().own_model.forms[way].fields, way)


def _run_button(
    way: Way, work: Callable[[Progress], ModelAssessment], *, is_ready: bool = True
) -> None:
    session, runner = state.session(), state.runner()
    request = session.own_model.audit(way, work)

    def prepare() -> None:
        session.guest_model = None
        if runner.store.result(request) is None:
            # They were made with a loading of this model that is gone.
            for added in runner.store.finished(AddAttacks):
                if added.model == request:
                    runner.take(added)

    with questions.asking(way, questions.ON_TABLES):
        jobs.button(
            _("Run the audit"),
            way,
            lambda: request,
            asks=questions.ON_TABLES,
            prepare=prepare,
            type="primary",
            disabled=not is_ready,
        )


def _two_sets() -> Iterator[tuple[Part, tuple[str, str]]]:
    """The title and the explanation of each, given while its column is the place to draw."""
    explanations: dict[Part, str] = {
        "members": _(
            "Records that the model was trained on: 100 at least, 500 or more if you can."
        ),
        "holdout": _("As many similar records that it never saw."),
    }
    for column, (part, explanation) in zip(st.columns(2), explanations.items(), strict=True):
        with column:
            yield part, (part_name(part), explanation)
