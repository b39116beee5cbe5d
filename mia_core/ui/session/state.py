"""What one browser has loaded and chosen. It lives in that browser's session and nowhere else."""

from dataclasses import dataclass, field

import streamlit as st

from mia_core.base.i18n import language_of
from mia_core.base.options import DEFAULT_K, DEFAULT_NCP, Ncp
from mia_core.base.policy import DEFAULT_PRIOR, Policy
from mia_core.demo.scenarios import SCENARIOS
from mia_core.synthetic.metrics.view import Variant
from mia_core.synthetic.result import ReleaseAudit
from mia_core.tables.reading.read import Upload
from mia_core.ui.server import streamlit_internals
from mia_core.ui.server.streamlit_internals import UploadedFile
from mia_core.ui.session.model_workspace import ModelWorkspace, Way
from mia_core.ui.session.workspace import Workspace


@dataclass
class Choices:
    language: str
    ncp: Ncp = DEFAULT_NCP
    variant: Variant = "normalised"
    logarithmic: bool = False
    swapped_percent: int = 100
    policy: Policy = field(default_factory=Policy)
    prior: float = DEFAULT_PRIOR
    k: int = DEFAULT_K
    member: int = 1
    way: Way = "classifier"


def choices() -> Choices:
    found: Choices = st.session_state.setdefault("choices", Choices(language_of(st.context.locale)))
    return found


def workspace() -> Workspace:
    """A demo or a saved report while one is open; the user's own tables wait behind it."""
    found: Workspace = st.session_state.get("guest") or own_workspace()
    return found


def own_workspace() -> Workspace:
    found: Workspace = st.session_state.setdefault("workspace", Workspace())
    return found


def model_workspace() -> ModelWorkspace:
    found: ModelWorkspace = st.session_state.setdefault("model", ModelWorkspace())
    return found


def open_demo(name: str) -> None:
    demo = Workspace(demo=name)
    for part, frame in SCENARIOS[name].build().items():
        demo.load(part, frame)
    st.session_state["guest"] = demo


def open_saved(report: ReleaseAudit) -> None:
    st.session_state["guest"] = Workspace(saved=report)
    choices().ncp = report.view.ncp


def close_guest() -> None:
    st.session_state.pop("guest", None)


def uploader_key(name: str) -> str:
    return f"file-{name}-{st.session_state.get(f'uploads-{name}', 0)}"


def reset_uploader(name: str) -> None:
    """A new key empties the widget, so that the workspace holds the only copy."""
    st.session_state[f"uploads-{name}"] = st.session_state.get(f"uploads-{name}", 0) + 1


def take_upload(file: UploadedFile) -> Upload:
    """Move an upload out of Streamlit, which would keep its bytes until the session ends."""
    upload = Upload(file.name, file.getvalue())
    streamlit_internals.drop_upload(file)
    return upload


def forget() -> None:
    close_guest()
    st.session_state["workspace"], st.session_state["model"] = Workspace(), ModelWorkspace()
    streamlit_internals.drop_all_uploads()
