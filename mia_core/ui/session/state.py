"""What one browser has loaded and chosen, and what one of its tabs is in the middle of."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, TypeAlias

import streamlit as st

from mia_core.base.errors import InputError
from mia_core.base.i18n import LANGUAGES, in_dashboard, language_of
from mia_core.base.options import DEFAULT_K
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.report.common.terms import Audit
from mia_core.synthetic.metrics.view import Variant
from mia_core.tables.reading.read import Upload
from mia_core.ui.server import streamlit_internals
from mia_core.ui.server.cookies import SERVER_RUN, cookie_name
from mia_core.ui.server.streamlit_internals import UploadedFile
from mia_core.ui.server.visits import Visit
from mia_core.ui.session.model_workspace import ModelWorkspace, Way
from mia_core.ui.session.review import Review
from mia_core.ui.session.workspace import Workspace, demo_workspace
from mia_core.work import release
from mia_core.work.experiment import Experiment
from mia_core.work.request import Request
from mia_core.work.runner import Runner
from mia_core.work.store import Store

Reported: TypeAlias = Literal["release", "generator", "safer", "model"]
_serials = count()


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
    # The game on the Learn page, and what is ticked in it.
    game: dict[str, Any] = field(default_factory=dict)
    way: Way = "classifier"
    # What a tab that is loaded again starts with.
    reported: Reported = "release"


@dataclass
class Started:
    """A request that a click made, and the page where its answer comes."""

    request: Request[Any]
    page: str
    # The demo that was open, if any.
    demo: str
    shows_top: bool
    is_seen: bool = False


@dataclass
class Session:
    """A guest is a demo or a saved report. The user's own work waits behind it."""

    choices: Choices
    own: Workspace = field(default_factory=Workspace)
    guest: Workspace | None = None
    own_model: ModelWorkspace = field(default_factory=ModelWorkspace)
    guest_model: ModelWorkspace | None = None
    # By the key of their button.
    started: dict[str, Started] = field(default_factory=dict)
    # Why the work that this browser had is gone.
    loss: Literal["restarted", "left"] | None = None

    @property
    def holds_data(self) -> bool:
        guests = self.guest or self.guest_model
        return bool(guests) or self.own.holds_data or self.own_model.holds_data

    @property
    def demo(self) -> str:
        return self.guest.demo.name if self.guest and self.guest.demo else ""

    @property
    def files(self) -> frozenset[str]:
        """The hash of every file that is loaded."""
        holders = self.own, self.guest, self.own_model, self.guest_model
        return frozenset(file for holder in holders if holder for file in holder.files)


@dataclass
class Field:
    """A widget that shows a value of the session."""

    key: str
    shown: Any
    offered: object
    save: Callable[[Any], None]
    # The last entry, if it could not be used.
    refused: str | None = None


@dataclass
class Click:
    """One that no run has acted on yet. ``act`` is what it meant when it was made."""

    page: str
    act: Callable[[], object]


@dataclass
class Tab:
    """It lasts until a reload, or until the browser's data is forgotten."""

    runner: Runner
    # The result that the Report page shows. Another tab must not change it.
    reported: Reported
    page: str = "data"
    refused_reports: dict[str, InputError] = field(default_factory=dict)
    refused_uploads: dict[str, InputError] = field(default_factory=dict)
    widget_keys: dict[str, str] = field(default_factory=dict)
    fields: dict[str, Field] = field(default_factory=dict)
    clicks: dict[str, Click] = field(default_factory=dict)
    # The jobs whose end calls for drawing the page again.
    watched: set[int] = field(default_factory=set)
    # Those that the page itself shows, which the side bar need not.
    on_page: set[int] = field(default_factory=set)
    # Numbers the places where one run shows a job.
    places: Iterator[int] = field(default_factory=count)
    # The answer to the last click is at the top of the page, and may be off the screen.
    shows_top: bool = False


def visit() -> Visit:
    found: Visit = st.session_state["visit"]
    return found


def session() -> Session:
    current = visit()
    if not isinstance(current.session, Session):
        current.session = _first_session()
    return current.session


def tab() -> Tab:
    found: Tab | None = st.session_state.get("tab")
    if found is None or found.runner is not visit().runner:
        found = st.session_state["tab"] = Tab(visit().runner, choices().reported)
    return found


def runner() -> Runner:
    return tab().runner


def store() -> Store:
    return runner().store


def choices() -> Choices:
    return session().choices


def workspace() -> Workspace:
    return session().guest or session().own


def model_workspace() -> ModelWorkspace:
    return session().guest_model or session().own_model


def open_demo(name: str) -> None:
    current, drawn = session(), tab()
    with in_dashboard(current.choices.language):
        current.guest = demo_workspace(name)
    drawn.shows_top, drawn.reported = True, "release"


def speak(language: str) -> None:
    """Change language. A demo's tables follow, unless that would lose any work on them."""
    current, own_runner = session(), runner()
    current.choices.language, demo = language, current.guest
    # An audit starts again by itself.
    is_idle = all(isinstance(job.request, release.Audit) for job in own_runner.jobs)
    if demo and demo.demo and demo.is_as_opened and is_idle:
        experiments = own_runner.store.finished(Experiment)  # type: ignore[type-abstract]
        if not any(experiment.files <= demo.files for experiment in experiments):
            with in_dashboard(language):
                current.guest = demo_workspace(demo.demo.name)
            current.guest.change(ncp=demo.inputs.ncp, context=demo.inputs.context)


def open_saved(file: str, report: Audit) -> None:
    if report.kind == "model":
        session().guest_model = ModelWorkspace(review=Review(file, report))
    elif report.kind == "generator":
        session().guest = Workspace(rounds_review=Review(file, report))
    else:
        session().guest = guest = Workspace(review=Review(file, report))
        guest.change(ncp=report.view.ncp)
    tab().reported, tab().shows_top = report.kind, True


def close_guest() -> None:
    session().guest = None


def close_guest_model() -> None:
    session().guest_model = None


def widget_key(name: str) -> str:
    """The same until ``renew_widget`` or ``forget``, after which the browser draws a new widget."""
    keys = tab().widget_keys
    if name not in keys:
        keys[name] = f"{name}-{next(_serials)}"
    return keys[name]


def renew_widget(name: str) -> None:
    tab().widget_keys.pop(name, None)


def take_upload(file: UploadedFile) -> Upload:
    """Move an upload out of Streamlit, which would keep its bytes until the session ends."""
    upload = Upload(file.name, file.getvalue())
    streamlit_internals.drop_upload(file)
    return upload


def forget() -> None:
    current, kept = visit(), choices()
    current.empty()
    current.session = Session(kept)
    tab().shows_top = True
    streamlit_internals.drop_all_uploads()


def _first_session() -> Session:
    """Two cookies that the page wrote say its language, and whether it held data."""
    language, held = (st.context.cookies.get(cookie_name(name)) for name in ("language", "held"))
    found = Session(Choices(language if language in LANGUAGES else language_of(st.context.locale)))
    if isinstance(held, str) and held:
        found.loss = "left" if held == SERVER_RUN else "restarted"
    return found
