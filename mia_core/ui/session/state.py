"""What one browser has loaded and chosen: one value, in that browser's session and nowhere else."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Literal

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import language_of
from mia_core.base.options import DEFAULT_K
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.demo.scenarios import SCENARIOS
from mia_core.report.common.terms import Audit
from mia_core.synthetic.metrics.view import Variant
from mia_core.tables.reading.read import Upload
from mia_core.tables.table import Reading
from mia_core.ui.server import streamlit_internals
from mia_core.ui.server.streamlit_internals import UploadedFile
from mia_core.ui.session.model_workspace import ModelWorkspace, Way
from mia_core.ui.session.review import Review
from mia_core.ui.session.workspace import Workspace


@dataclass
class Choices:
    """They hold for any data. All but the policy and the prior only say what to show."""

    language: str
    policy: Policy = field(default_factory=Policy)
    prior: float = DEFAULT_PRIOR
    variant: Variant = "normalised"
    logarithmic: bool = False
    swapped_percent: int = 100
    k: int = DEFAULT_K
    way: Way = "classifier"
    reported: Literal["release", "model"] = "release"


@dataclass
class TextField:
    key: str
    shown: str
    save: Callable[[str], None]
    # The last entry, if it could not be used.
    refused: str | None = None


@dataclass
class Session:
    """A guest is a demo or a saved report. The user's own work waits behind it."""

    choices: Choices
    own: Workspace = field(default_factory=Workspace)
    guest: Workspace | None = None
    own_model: ModelWorkspace = field(default_factory=ModelWorkspace)
    guest_model: ModelWorkspace | None = None
    refused_reports: dict[str, InputError] = field(default_factory=dict)
    refused_uploads: dict[str, InputError] = field(default_factory=dict)
    widget_keys: dict[str, str] = field(default_factory=dict)
    text_fields: dict[str, TextField] = field(default_factory=dict)
    # The answer to the last click is at the top of the page, and may be off the screen.
    shows_top: bool = False

    @property
    def holds_data(self) -> bool:
        guests = self.guest or self.guest_model
        return bool(guests) or self.own.holds_data or self.own_model.holds_data


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session(Choices(language_of(st.context.locale)))
    found: Session = st.session_state["session"]
    return found


def choices() -> Choices:
    return session().choices


def workspace() -> Workspace:
    return session().guest or session().own


def model_workspace() -> ModelWorkspace:
    return session().guest_model or session().own_model


def open_demo(name: str) -> None:
    demo = Workspace(demo=name)
    for part, frame in SCENARIOS[name].build().items():
        demo.inputs = demo.inputs.with_file(part, frame)
    release = replace(
        demo.inputs.slots["synthetic"], name=name if SCENARIOS[name].person else f"{name}.csv"
    )
    slots = {**demo.inputs.slots, "synthetic": release}
    demo.change(slots=slots, reading=Reading(person=SCENARIOS[name].person))
    session().guest, session().shows_top, choices().reported = demo, True, "release"


def open_saved(file: str, report: Audit) -> None:
    if report.kind == "model":
        session().guest_model = ModelWorkspace(review=Review(file, report))
    elif report.kind == "generator":
        session().guest = guest = Workspace()
        guest.rounds_review = Review(file, report)
    else:
        session().guest = guest = Workspace(review=Review(file, report))
        guest.change(ncp=report.view.ncp)
    choices().reported = "model" if report.kind == "model" else "release"
    session().shows_top = True


def close_guest() -> None:
    session().guest = None


def close_guest_model() -> None:
    session().guest_model = None


def widget_key(name: str) -> str:
    """The same until ``renew_widget`` or ``forget``, after which the browser draws a new widget."""
    keys = session().widget_keys
    if name not in keys:
        keys[name] = f"{name}-{next(st.session_state.setdefault('serials', count()))}"
    return keys[name]


def renew_widget(name: str) -> None:
    session().widget_keys.pop(name, None)


def take_upload(file: UploadedFile) -> Upload:
    """Move an upload out of Streamlit, which would keep its bytes until the session ends."""
    upload = Upload(file.name, file.getvalue())
    streamlit_internals.drop_upload(file)
    streamlit_internals.drop_old_downloads()
    return upload


def forget() -> None:
    st.session_state["session"] = Session(choices(), shows_top=True)
    streamlit_internals.drop_all_uploads()
    streamlit_internals.drop_old_downloads()
