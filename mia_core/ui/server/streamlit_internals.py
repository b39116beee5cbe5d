"""All that the dashboard takes from Streamlit beyond its public API. Each part has a test.

What only the login needs is imported when it is used: should a later Streamlit move it, the local
dashboard still starts, and a hosted one lets nobody in.
"""

import functools
import inspect
import json
import logging
import sys
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary

from starlette.formparsers import MultiPartParser
from streamlit import config, runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.scriptrunner_utils.script_run_context_attr import (
    SCRIPT_RUN_CONTEXT_ATTR_NAME,
)
from streamlit.runtime.state import SessionState
from streamlit.runtime.uploaded_file_manager import UploadedFile

__all__ = ["SessionState", "UploadedFile"]

_SECONDS_BETWEEN_TRIES = 0.01


def run(arguments: list[str]) -> None:
    from streamlit.web import cli

    cli.main(["run", *arguments], prog_name="mia")


def pin_options(options: Callable[[], Mapping[str, object]]) -> None:
    """Sets them now, and whenever Streamlit reads its files again."""

    def pin() -> None:
        for name, value in options().items():
            config.set_option(name, value)
            # Setting an unknown name is only logged, whereas reading it raises.
            if config.get_option(name) != value:
                raise RuntimeError(f"Streamlit did not take the option {name}")

    pin()
    config.on_config_parsed(pin, force_connect=True)


def keep_uploads_in_memory() -> None:
    """Its web framework would spool every upload over 1 MB to a temporary file."""
    MultiPartParser.spool_max_size = sys.maxsize


def let_callbacks_finish() -> None:
    """Hold a browser's request until the callbacks of the one before it have run.

    Streamlit stops a run as soon as the next request comes, so on a busy machine a click or an
    upload would be lost to the click that follows it.
    """
    request = inspect.unwrap(AppSession.request_rerun)
    queues: WeakKeyDictionary[AppSession, deque[Any]] = WeakKeyDictionary()

    def drain(session: AppSession, queue: deque[Any]) -> None:
        while queue and not _is_starting(session):
            request(session, queue.popleft())
        if queue:
            session._event_loop.call_later(_SECONDS_BETWEEN_TRIES, drain, session, queue)

    @functools.wraps(request)
    def request_in_turn(session: AppSession, client_state: Any) -> None:
        queue = queues.setdefault(session, deque())
        queue.append(client_state)
        if len(queue) == 1:
            drain(session, queue)

    AppSession.request_rerun = request_in_turn  # type: ignore[method-assign, assignment]


def _is_starting(session: AppSession) -> bool:
    """Return whether a run has begun, and not yet reached the script."""
    thread = session._scriptrunner and session._scriptrunner._script_thread
    context = getattr(thread, SCRIPT_RUN_CONTEXT_ATTR_NAME, None)
    return bool(thread and thread.is_alive() and not (context and context.has_script_started))


def silence_error_log() -> None:
    """Streamlit would log a page's error first, with its message."""
    logging.getLogger("streamlit.error_util").addFilter(lambda record: not record.exc_info)


def drop_upload(file: UploadedFile) -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)  # type: ignore[attr-defined]


def drop_all_uploads() -> None:
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def waiting_upload_bytes(session: str) -> int:
    """Received, and not yet taken by a page."""
    files = runtime.get_instance().uploaded_file_mgr.file_storage.get(session, {})  # type: ignore[attr-defined]
    return sum(len(file.data) for file in list(files.values()))


def current_session() -> tuple[str, SessionState] | None:
    context = get_script_run_ctx()
    session = (
        context and runtime.exists() and runtime.get_instance().get_app_session(context.session_id)
    )
    return (session.id, session.session_state) if session else None


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def close_session(session: str, state: SessionState) -> None:
    runtime.get_instance().close_session(session)
    # Its own `clear` would leave the widgets' callbacks, which hold tables.
    SessionState.__init__(state)


def login_paths() -> tuple[str, str]:
    """Where Streamlit signs a browser in, and out."""
    from streamlit.user_info import AUTH_LOGIN_ENDPOINT, AUTH_LOGOUT_ENDPOINT

    return AUTH_LOGIN_ENDPOINT, AUTH_LOGOUT_ENDPOINT


def login_url() -> str:
    from streamlit.user_info import generate_login_redirect_url

    return generate_login_redirect_url("default")


def wrap_login_client(wrap: Callable[[Any], Any]) -> None:
    """Streamlit makes one of Authlib's clients for each step of a login."""
    from streamlit.web.server.starlette import starlette_auth_routes as routes

    create = inspect.unwrap(routes._create_oauth_client)

    @functools.wraps(create)
    def create_wrapped(provider: str) -> tuple[Any, str]:
        client, redirect_uri = create(provider)
        return wrap(client), redirect_uri

    routes._create_oauth_client = create_wrapped


def signed_claims(cookies: dict[str, str]) -> dict[str, Any]:
    """What the identity provider said of this browser's user; nothing if the signature is wrong."""
    from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
    from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

    cookie = _get_signed_cookie_with_chunks(cookies, USER_COOKIE_NAME)
    return dict(json.loads(cookie)) if cookie else {}
