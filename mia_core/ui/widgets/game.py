"""Play the attacker: four facts, a search of the release, a guess, and the truth."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import streamlit as st

from mia_core.base.i18n import _
from mia_core.demo.files import translated
from mia_core.demo.game import GUESSES, RELEASES, Game, Turn, search
from mia_core.demo.lesson import KNOWN_TO_A_NEIGHBOUR
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks
from mia_core.ui.widgets.form import Form

_ROWS_SHOWN = 4
_COLUMNS_SHOWN = [*KNOWN_TO_A_NEIGHBOUR, "on_treatment", "cd4_count"]


def fact_names() -> dict[str, str]:
    names = _("Sex"), _("Age"), _("Postcode"), _("Blood group")
    return dict(zip(KNOWN_TO_A_NEIGHBOUR, names, strict=True))


def show_facts(facts: Mapping[str, object]) -> None:
    for place, (column, name) in zip(st.columns(len(facts)), fact_names().items(), strict=True):
        with place, st.container(border=True):
            blocks.figure(str(facts[column]), name)


def play() -> None:
    with st.container(border=True, key="game"):
        kept = state.choices().game
        if "game" not in kept:
            _deal()
        game: Game = kept["game"]
        if game.place < len(game.turns):
            _show_turn(game, game.turns[game.place])
        else:
            _show_end(game)
        _show_scores(game)


def _deal() -> None:
    state.choices().game["game"] = Game.deal(np.random.default_rng())


def _release_names() -> dict[str, str]:
    return dict(zip(RELEASES, (_("The leaky release"), _("The safe release")), strict=True))


def _show_turn(game: Game, turn: Turn) -> None:
    about = {
        "leaky": _("This release is the hospital's real table, with only the names removed."),
        "safe": _(
            "This release holds simulated patients, who are only loosely like the real ones."
        ),
    }
    count = _("Neighbour {number} of {count}.", number=game.place % GUESSES + 1, count=GUESSES)
    detail = f"{count} {about[turn.release]} {_('One neighbour in two was in the study.')}"
    blocks.callout(Statement("info", _("Was this woman in the HIV study?"), detail), lead=True)
    show_facts(turn.facts)
    form, names = Form(state.choices().game, "game"), fact_names()
    blocks.heading(_("Search the release"), _("Keep the rows that share these facts with her."))
    with st.container(horizontal=True, gap="large"):
        ticked = [column for column, name in names.items() if form.checkbox(name, column)]
    rows = search(turn, ticked)
    blocks.figure(_("Rows found: {count}", count=len(rows)))
    if len(rows):
        cells = rows[_COLUMNS_SHOWN].head(_ROWS_SHOWN).astype(str).map(translated)
        header = (*names.values(), _("On treatment"), _("CD4 count"))
        blocks.table(TextTable(header, tuple(map(tuple, cells.to_numpy()))))
    _show_buttons(game, turn)


def _show_buttons(game: Game, turn: Turn) -> None:
    """Each of the two keeps its place from turn to turn, and so the keyboard's focus."""
    if game.is_revealing:
        labels = [_("Next")] * 2
        actions = [partial(setattr, game, "is_revealing", False)] * 2
    else:
        labels = [_("She was in the study"), _("She was not")]
        actions = [partial(game.guess, game.place, guess) for guess in (True, False)]
    with st.container(horizontal=True):
        for guess, label, action in zip((True, False), labels, actions, strict=True):
            is_off = game.is_revealing and game.guesses[-1] != guess
            with st.container(width="content"):
                if not is_off:
                    st.button(label, key=f"guess-{guess}", on_click=action, type="primary")
    if game.is_revealing:
        is_right = game.guesses[-1] == turn.is_member
        truth = _("She was in the study.") if turn.is_member else _("She was not in the study.")
        verdict = _("Right.") if is_right else _("Wrong.")
        blocks.callout(Statement("good" if is_right else "bad", f"{verdict} {truth}"))


def _show_end(game: Game) -> None:
    leaky, safe = (game.score(release)[0] for release in RELEASES)
    text = _(
        "Out of {count}, you got {leaky} right against the leaky release, and {safe} against the "
        "safe one.",
        count=GUESSES,
        leaky=leaky,
        safe=safe,
    )
    detail = _(
        "A coin gets half, on average. Looking for all four facts wins nearly every time against "
        "the leaky release; against the safe one, any lead is luck. So few guesses prove nothing, "
        "which is why the audit plays this game with everyone."
    )
    blocks.callout(Statement("info", text, detail), lead=True)
    st.button(_("Play again"), key="game-again", on_click=_deal)


def _show_scores(game: Game) -> None:
    rows = []
    for release, name in _release_names().items():
        *scores, played = game.score(release)
        texts = (_("{right} of {played}", right=right, played=played) for right in scores)
        rows.append((name, *texts))
    with st.container(key="scores"):
        blocks.table(TextTable((_("Right guesses"), _("You"), _("A coin")), tuple(rows)))
