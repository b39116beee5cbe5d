"""What surrounds every page: its language, the side bar, and a net for errors."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from mia_core.demo.scenarios import SCENARIOS
from mia_core.errors import ChoiceNeeded, InputError
from mia_core.i18n import _, use_language
from mia_core.report.statement import Statement
from mia_core.ui import blocks, columns, controls, state

_ASSETS = Path(__file__).parent
_log = logging.getLogger(__name__)


@contextmanager
def shell() -> Iterator[None]:
    with use_language(state.choices().language):
        st.set_page_config(page_icon="🛡️", layout="wide")
        st.logo(str(_ASSETS / "logo.svg"), size="large")
        st.html(_ASSETS.parent / "report" / "blocks.css")
        st.html(_ASSETS / "style.css")
        with st.sidebar:
            _side_bar()
        try:
            yield
        except ChoiceNeeded as needed:
            columns.ask(needed)
        except InputError as error:
            blocks.callout(Statement("bad", str(error)))
        except Exception as error:
            # The message of an exception may quote a cell, so the log gets only its kind and place.
            place = "".join(traceback.format_tb(error.__traceback__))
            _log.error("Unexpected %s\n%s", type(error).__name__, place)
            blocks.callout(
                Statement(
                    "bad",
                    _(
                        "Something went wrong, through no fault of yours. "
                        "Your data is still loaded."
                    ),
                    _("The terminal that runs the dashboard shows where, without any of the data."),
                )
            )


def _side_bar() -> None:
    controls.segments("Language / Langue", "language", {"en": "English", "fr": "Français"})
    workspace = state.workspace()
    if workspace.demo or workspace.saved:
        if workspace.demo:
            blocks.note(f"{_('Demo')} – {_(SCENARIOS[workspace.demo].title)}")
        elif workspace.saved:
            blocks.note(_("Saved report of {date}, read-only", date=workspace.saved.date))
        if state.own_workspace().tables:
            st.button(_("Back to my data"), icon=":material/undo:", on_click=state.close_guest)
    elif release := workspace.tables.get("synthetic"):
        blocks.note(_("Release: {file}", file=release.label))
    if workspace.tables or workspace.saved or state.model_work().holds_data:
        st.button(_("Forget my data"), icon=":material/delete:", on_click=state.forget)
    blocks.note(_("Your data stays in this machine's memory. Nothing is stored or sent."))
