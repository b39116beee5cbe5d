"""Each test fails if Streamlit moves or changes what `streamlit_internals` relies on."""

import asyncio
import json
import logging
import subprocess
import sys
import threading
from unittest.mock import MagicMock, create_autospec

import pytest
import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit import config, error_util, runtime
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.script_data import ScriptData
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner.script_cache import ScriptCache
from streamlit.runtime.uploaded_file_manager import UploadedFileRec
from streamlit.web.server.server_util import get_cookie_secret
from streamlit.web.server.starlette.starlette_app_utils import create_signed_value
from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME

from mia_core.ui.server import site
from mia_core.ui.server import streamlit_internals as internals
from mia_core.ui.server.settings import Hosting


@pytest.fixture
def reparse(monkeypatch):
    """Makes Streamlit read its files again. Options and listeners last for one test."""
    monkeypatch.setattr(config, "_on_config_parsed", type(config._on_config_parsed)())
    yield lambda: config.get_config_options(force_reparse=True)
    monkeypatch.undo()
    config.get_config_options(force_reparse=True)


def test_the_security_options_exist_and_outlast_a_new_reading(reparse, monkeypatch):
    monkeypatch.setattr(site, "_hosting", Hosting(None))
    wanted = site._pinned_options()
    internals.pin_options(lambda: wanted)
    reparse()
    assert {name: config.get_option(name) for name in wanted} == wanted


def test_an_option_that_streamlit_does_not_know_stops_the_server(reparse):
    with pytest.raises(RuntimeError, match="allowedHostz"):
        internals.pin_options(lambda: {"server.allowedHostz": ["localhost"]})


def test_the_spool_size_is_still_an_attribute_of_the_parser(monkeypatch):
    monkeypatch.setattr(MultiPartParser, "spool_max_size", 1)
    internals.keep_uploads_in_memory()
    assert MultiPartParser.spool_max_size > 2**31


def test_a_pages_error_is_logged_where_it_is_filtered(monkeypatch):
    logger = logging.getLogger("streamlit.error_util")
    assert error_util._LOGGER is logger
    monkeypatch.setattr(logger, "filters", [])
    internals.silence_error_log()
    assert not logger.filter(logging.makeLogRecord({"exc_info": (ValueError, ValueError(), None)}))


def test_uploads_can_be_dropped(monkeypatch):
    files = MemoryUploadedFileManager("/upload")
    records = [UploadedFileRec(name, name, "text/csv", b"1") for name in "ab"]
    for record in records:
        files.add_file("session", record)
    context = type("Context", (), {"uploaded_file_mgr": files, "session_id": "session"})
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: context)
    internals.drop_upload(records[0])
    assert files.get_files("session", ["a", "b"]) == records[1:]
    internals.drop_all_uploads()
    assert files.get_files("session", ["a", "b"]) == []


def test_a_session_can_be_found_closed_and_emptied(monkeypatch):
    server = create_autospec(runtime.Runtime, instance=True)
    monkeypatch.setattr(runtime, "get_instance", lambda: server)
    monkeypatch.setattr(runtime, "exists", lambda: True)
    monkeypatch.setattr(internals, "get_script_run_ctx", lambda: type("C", (), {"session_id": "s"}))
    state = server.get_app_session.return_value.session_state = internals.SessionState()
    state["tables"] = "held"
    assert internals.current_session()[1] is state
    assert internals.is_connected("s")
    internals.close_session("s", state)
    assert "tables" not in state


def test_a_click_is_acted_on_though_the_next_one_comes_during_its_callback(monkeypatch, tmp_path):
    monkeypatch.setattr(AppSession, "request_rerun", AppSession.request_rerun)
    monkeypatch.setattr(runtime.Runtime, "_instance", MagicMock())
    internals.let_callbacks_finish()
    buttons, clicked, all_sent = {}, [], threading.Event()

    def note(name):
        all_sent.wait()
        # This is where Streamlit ends a run that it has stopped.
        st.session_state.get("anything")
        clicked.append(name)

    def page():
        for name in "abc":
            st.button(name, key=name, on_click=note, args=(name,))
        buttons.update(get_script_run_ctx().session_state._state._key_id_mapper._key_id_mapping)

    async def until(is_done):
        async with asyncio.timeout(60):
            while not is_done():
                await asyncio.sleep(0.01)

    async def click_each():
        script = ScriptData(str(tmp_path / "app.py"), script_entrypoint=page)
        files = MemoryUploadedFileManager("/upload")
        session = AppSession(script, files, ScriptCache(), lambda: None, {})
        session.request_rerun(None)
        await until(lambda: buttons)
        for name in "abc":
            widget = WidgetState(id=buttons[name], trigger_value=True)
            session.request_rerun(ClientState(widget_states=WidgetStates(widgets=[widget])))
        all_sent.set()
        await until(lambda: "c" in clicked)
        session.shutdown()

    asyncio.run(click_each())
    assert clicked == ["a", "b", "c"]


def test_only_a_signed_cookie_gives_claims():
    claims = {"email": "kim@example.org"}
    signed = create_signed_value(get_cookie_secret(), USER_COOKIE_NAME, json.dumps(claims)).decode()
    assert internals.signed_claims({USER_COOKIE_NAME: signed}) == claims
    assert internals.signed_claims({USER_COOKIE_NAME: "x" + signed}) == {}
    assert internals.login_paths() == ("/auth/login", "/auth/logout")


def test_the_local_dashboard_starts_without_the_logins_internals():
    script = """
import streamlit.user_info as login, streamlit.web.server.starlette.starlette_websocket as socket
del login.AUTH_LOGIN_ENDPOINT, login.AUTH_LOGOUT_ENDPOINT, login.generate_login_redirect_url
del socket._get_signed_cookie_with_chunks
from mia_core.ui import shell
from mia_core.ui.server import asgi
print([layer.cls.__name__ for layer in asgi.middleware()])
"""
    assert b"['SameOriginOnly', 'KnownBrowser']" in subprocess.check_output(
        [sys.executable, "-c", script]
    )
