"""The slider of k, and the work that is done ahead of it."""

from collections.abc import Mapping, Sequence

import streamlit as st

from mia_core.base.findings import Finding, about, with_effect
from mia_core.base.i18n import _
from mia_core.report.common.terms import generator_names, k_name
from mia_core.report.sweep.board import Board
from mia_core.report.sweep.text import unconfirmed
from mia_core.synthetic.question import Question
from mia_core.synthetic.search.preview import Preview
from mia_core.synthetic.search.sweep import default_ks
from mia_core.synthetic.sweep_result import Sweep, SweepPoint
from mia_core.ui.explore import frames
from mia_core.ui.explore.sweeping import chosen_generator, settings_name
from mia_core.ui.release.people_map import show_map
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls, jobs
from mia_core.ui.widgets.form import Form
from mia_core.ui.widgets.results import ncp_and_variant, subject_line
from mia_core.work.live import JudgeK, MapK, PreviewKs
from mia_core.work.search import SWEEP_LANE, RealStudy

# On more, attacking a k takes too long, and too much memory, to be started unasked.
_MOST_ROWS_ATTACKED = 200_000


def show_live(sweep: Sweep | None) -> None:
    """Draw the slider on the loaded tables. A current ``sweep`` adds its values of k."""
    workspace, generator = state.workspace(), chosen_generator()
    real, ncp = workspace.inputs.real_basis, workspace.inputs.ncp
    sweep = sweep if sweep and sweep.generator == generator else None
    swept = sweep.points if sweep else ()
    study, rank = jobs.need(RealStudy(real))
    ks = sorted({*default_ks(study.inputs["members"].rows), *(point.k for point in swept)})
    with st.container(key=frames.CONTAINER):
        slider_at = st.container(key="k")
        board_at, settings_at, map_at = (st.container() for _place in range(3))
    with settings_at:
        ncp_and_variant(rank)
        Form(workspace.form, "sweep").select(_("Generator"), "generator", generator_names())
    with board_at, jobs.waiting():
        preview = jobs.need(PreviewKs(real, ncp, generator, tuple(ks)))
        with slider_at:
            k = _slider([point.k for point in preview.points], generator)
        question = workspace.inputs.question(state.choices().policy)
        requests = {p.k: JudgeK(real, ncp, generator, question, p.k) for p in preview.points}
        found = [each for each in map(state.store().result, requests.values()) if each]
        judged = _worst_of([*(point for point, _findings in found), *swept])
        findings = sweep.findings if sweep and judged else found[0][1] if found else ()
        board = _board(preview.points, judged, generator, question, preview.inputs["holdout"].rows)
        _show_board(board, question, sweep, findings or preview.findings)
        _say_what_was_measured(preview)
        _attack_next(preview, [each for n, each in requests.items() if n not in judged], k)
        with map_at, jobs.waiting():
            if Form(workspace.form, "live").checkbox(_("Show the people on a map"), "map"):
                show_map(*jobs.need(MapK(real, ncp, generator, k)))
                if preview.sample or not workspace.inputs.has("holdout"):
                    text = _(
                        "These people are a part of your table, so their numbers are not its rows."
                    )
                    blocks.note(text)


def show_saved(sweep: Sweep) -> None:
    """Draw the slider on the points of a saved sweep."""
    with st.container(key=frames.CONTAINER):
        with st.container(key="k"):
            _slider([point.k for point in sweep.points], sweep.generator)
        judged, holdout = {point.k: point for point in sweep.points}, sweep.inputs["holdout"].rows
        board = _board(sweep.points, judged, sweep.generator, sweep.question, holdout)
        _show_board(board, sweep.question, sweep, sweep.findings)


def _worst_of(points: Sequence[SweepPoint]) -> dict[int, SweepPoint]:
    """A sweep with fewer repeats must not undo a Fail that the slider's trials found."""
    judged = (point for point in points if point.verdict)
    order = "pass", "inconclusive", "fail"
    return {point.k: point for point in sorted(judged, key=lambda p: order.index(p.verdict))}


def _slider(ks: Sequence[int], generator: str) -> int:
    choices = state.choices()
    choices.k = min(ks, key=lambda k: abs(k - choices.k))
    if len(ks) > 1:
        controls.select_slider(k_name(generator), controls.choice("k"), ks)
    return choices.k


def _board(
    points: Sequence[SweepPoint],
    judged: Mapping[int, SweepPoint],
    generator: str,
    question: Question,
    holdout: int,
) -> Board:
    limit = question.policy.min_protection
    return Board(points, judged, generator, state.choices().variant, limit, holdout)


def _show_board(
    board: Board, question: Question, sweep: Sweep | None, findings: Sequence[Finding]
) -> None:
    swept = sweep.points if sweep else ()
    doubts = {point.k: unconfirmed(sweep, point) for point in swept if sweep}
    ncp = sweep.ncp if sweep else state.workspace().inputs.ncp
    frames.show_verdicts(
        {point.k: board.statement(point, doubts.get(point.k, "")) for point in board.points},
        {
            point.k: subject_line(question, settings_name(board.generator, ncp, [point.k]))
            for point in board.points
        },
    )
    blocks.findings(flaws := with_effect(findings, "voids"))
    label = _("Figures from a test that is not valid: they measure no protection")
    with st.expander(label) if flaws else st.container():
        frames.show_figures(board)


def _say_what_was_measured(preview: Preview) -> None:
    if preview.sample:
        text = _(
            "The table is large, so these figures come from a sample of {members} members and "
            "{holdout} outsiders. The verdict and the strongest attack come from releases of the "
            "whole table.",
            members=preview.sample["members"],
            holdout=preview.sample["holdout"],
        )
        blocks.note(text)
    blocks.findings(f for f in about(preview.findings, "sweep_scope") if f.effect != "voids")


def _attack_next(preview: Preview, waiting: list[JudgeK], k: int) -> None:
    """Start one k, the nearest to the slider. Its end redraws the page, which starts another.

    So the work stops when the user leaves the page, and gives way to what they ask for.
    """
    runner, ks = state.runner(), [point.k for point in preview.points]
    if waiting and sum(each.rows for each in preview.inputs.values()) > _MOST_ROWS_ATTACKED:
        blocks.note(_("The table is too large to attack unasked. Run the sweep for the verdicts."))
    elif stopped := next((each for each in waiting if runner.store.failure(each)), None):
        jobs.show_state(stopped)
    elif waiting:
        done = len(ks) - len(waiting)
        blocks.note(_("Values of k attacked so far: {done} of {all}.", done=done, all=len(ks)))
        ahead = (job.request for job in runner.jobs if job.request.lane == SWEEP_LANE)
        if not any(request.is_explicit or request in waiting for request in ahead):
            jobs.start(min(waiting, key=lambda each: abs(ks.index(each.k) - ks.index(k))))
