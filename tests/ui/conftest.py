from unittest.mock import Mock

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager
from support.pages import Pages
from support.stored import assess_once

from mia_core.ui.explore import live
from mia_core.ui.server import site, streamlit_internals
from mia_core.ui.widgets import jobs
from mia_core.work import release


@pytest.fixture
def pages(monkeypatch):
    # There is no server, so `app.py` only runs its page; as under `st.App`, never a page alone.
    monkeypatch.setattr(st, "App", lambda main, **server: main())
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    # It would read the metadata of every installed package, for each test.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())
    monkeypatch.setattr(site, "prepare", lambda: None)
    monkeypatch.setattr(streamlit_internals, "current_session", lambda: None)
    monkeypatch.setattr(release, "assess_release", assess_once)
    # A run then waits for its work, unless a test wants it left in the background.
    monkeypatch.setattr(jobs, "PATIENCE_SECONDS", 300)
    # Each k on the slider is attacked in the background, which takes seconds.
    monkeypatch.setattr(live, "default_ks", lambda members: (20,))
    opened = Pages()
    yield opened
    opened.runner.close()
