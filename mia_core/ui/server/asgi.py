"""Keeps the data on this machine, where Streamlit's settings alone would not."""

import asyncio
import re
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose, WebSocketDisconnected

from mia_core.demo.warm_up import warm_up
from mia_core.ui.server import site, streamlit_internals, visits
from mia_core.ui.server.cookies import KnownBrowser
from mia_core.ui.server.login import LoginRequired

_UPLOAD_PATH = re.compile(r"/_stcore/upload_file/([^/]+)/")
# The browser itself then refuses any other host, whatever text ends up on a page.
_CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; "
    "form-action 'self'; base-uri 'self'; frame-ancestors 'self'"
)


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    streamlit_internals.keep_uploads_in_memory()
    streamlit_internals.let_callbacks_finish()
    streamlit_internals.silence_error_log()
    # The user is still choosing files. Any earlier, its imports would cross those of the server.
    threading.Thread(target=warm_up, daemon=True).start()
    closing = asyncio.create_task(visits.free_departed())
    # Should it ever fail, the log must say so: nothing else awaits it.
    closing.add_done_callback(lambda task: task.cancelled() or task.result())
    try:
        yield
    finally:
        closing.cancel()


def middleware() -> list[Middleware]:
    hosting = site.hosting()
    if hosting is None:
        return [Middleware(SameOriginOnly), Middleware(KnownBrowser)]
    login = [Middleware(LoginRequired, hosting.login)] if hosting.login else []
    most = hosting.limits.max_user_files * hosting.limits.max_file_mb * 1024**2
    return [
        Middleware(SameOriginOnly),
        *login,
        Middleware(KnownBrowser),
        Middleware(BoundedUploads, most),
    ]


class BoundedUploads:
    """Files that are chosen together all reach memory before any page can count them."""

    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self._app, self._most_bytes = app, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        upload = _UPLOAD_PATH.match(scope["path"]) if scope.get("method") == "PUT" else None
        is_full = upload and streamlit_internals.waiting_upload_bytes(upload[1]) >= self._most_bytes
        answer = PlainTextResponse("Too many files at once", 413) if is_full else self._app
        await answer(scope, receive, send)


class SameOriginOnly:
    """Refuses requests made by other sites.

    To judge such a request, Streamlit would ask an outside service for this machine's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan" and _is_foreign(Headers(scope=scope)):
            is_http = scope["type"] == "http"
            refusal = PlainTextResponse("Forbidden", 403) if is_http else WebSocketClose(1008)
            await refusal(scope, receive, send)
            return

        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["Content-Security-Policy"] = _CONTENT_POLICY
            await send(message)

        # Streamlit would log a traceback for a tab that closes while it is being drawn.
        with suppress(WebSocketDisconnected):
            await self._app(scope, receive, send_with_policy)


def _is_foreign(headers: Headers) -> bool:
    origin = headers.get("origin")
    try:
        return origin is not None and urlsplit(origin).netloc != headers.get("host")
    except ValueError:
        return True
