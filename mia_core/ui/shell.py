"""What surrounds every page: its language, the side bar, and a net for errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import streamlit as st

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.i18n import _, use_language
from mia_core.demo.scenarios import SCENARIOS
from mia_core.report.common.blocks import Statement
from mia_core.ui.release import columns
from mia_core.ui.server import expiry, failures, site
from mia_core.ui.server.settings import Hosting
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks, controls

_ASSETS = Path(__file__).parent


@contextmanager
def shell() -> Iterator[None]:
    expiry.watch_session()
    with use_language(state.choices().language):
        st.set_page_config(page_icon="🛡️", layout="wide")
        st.logo(str(_ASSETS / "logo.svg"), size="large")
        blocks.styles()
        with st.sidebar:
            _side_bar()
        try:
            yield
        except ChoiceNeeded as needed:
            columns.ask(needed)
        except InputError as error:
            blocks.callout(Statement("bad", str(error)))
        except Exception as error:
            failures.report(error)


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
    if workspace.tables or workspace.saved or state.model_workspace().holds_data:
        st.button(_("Forget my data"), icon=":material/delete:", on_click=state.forget)
    if hosting := site.hosting():
        _hosting_notes(hosting)
    else:
        blocks.note(_("Your data stays in this machine's memory. Nothing is stored or sent."))


def _hosting_notes(hosting: Hosting) -> None:
    blocks.note(
        _(
            "Your files are sent to this dashboard's server. They stay in its memory, apart from "
            "those of other users, and are dropped two minutes after you leave."
        )
    )
    blocks.note(
        _(
            "A file may hold {size} MB, {rows} rows and {cells} cells at most.",
            size=hosting.limits.max_file_mb,
            rows=hosting.limits.max_rows,
            cells=hosting.limits.max_cells,
        )
    )
    if hosting.login:
        blocks.note(_("Signed in as {email}", email=st.user.get("email", "")))
        if st.button(_("Sign out"), icon=":material/logout:", on_click=state.forget):
            st.logout()
            st.stop()
