"""Lets only the allowed users reach Streamlit.

A check inside the page would come too late: Streamlit gives anyone a session, accepts its uploads
and runs its callbacks before the page starts.
"""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, cookie_parser
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from mia_core.base.i18n import language_of, use_language
from mia_core.ui.server import login_pages, logins, streamlit_internals
from mia_core.ui.server.settings import CALLBACK_PATH, Login

_HEALTH_PATH = "/_stcore/health"
_PAGE_PATH = re.compile(r"/\w*", re.ASCII)
_PAGE_COOKIE = "mia_page"


class LoginRequired:
    def __init__(self, app: ASGIApp, login: Login) -> None:
        self._app, self._login = app, login
        self._steps = {*streamlit_internals.login_paths(), CALLBACK_PATH}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        request = HTTPConnection(scope)

        async def send_amended(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._amend(request, MutableHeaders(scope=message))
            await send(message)

        answer: ASGIApp | None = self._instead_of_streamlit(request)
        if answer and scope["type"] == "websocket":
            answer = WebSocketClose(1008)
        await (answer or self._app)(scope, receive, send_amended)

    def _instead_of_streamlit(self, request: HTTPConnection) -> Response | None:
        path, origin = request.scope["path"], self._login.origin
        if path == _HEALTH_PATH:
            return None
        with use_language(language_of(request.headers.get("accept-language"))):
            if request.headers.get("host") != urlsplit(origin).netloc:
                return _page(login_pages.wrong_address(origin), 421)
            if path == streamlit_internals.login_paths()[1]:
                logins.end(login_of(request.cookies))
            if path in self._steps:
                return None
            if path.startswith(logins.ALIVE_PATH):
                is_live = logins.is_live(path.removeprefix(logins.ALIVE_PATH))
                return Response(None, 204 if is_live else 403, {"Cache-Control": "no-store"})
            if path == login_pages.SIGN_IN_PATH:
                return _to_provider(request.query_params.get("page", ""))
            claims = streamlit_internals.signed_claims(request.cookies)
            if not is_current(claims, origin):
                refusal = _page(login_pages.invitation(path), 401)
            elif not (email := verified_email(claims)):
                refusal = _page(login_pages.unverified(), 403)
            elif not self._login.allows(email):
                refusal = _page(login_pages.not_listed(email), 403)
            else:
                return None
        return refusal if _PAGE_PATH.fullmatch(path) else PlainTextResponse("Forbidden", 403)

    def _amend(self, request: HTTPConnection, headers: MutableHeaders) -> None:
        if request.scope["path"] == CALLBACK_PATH:
            _begin_login(request, headers)
        page = request.cookies.get(_PAGE_COOKIE, "")
        if request.scope["path"] == CALLBACK_PATH and _PAGE_PATH.fullmatch(page):
            # Streamlit would lead to the first page, whichever was asked for.
            headers["Location"] = page
            headers.append("Set-Cookie", f"{_PAGE_COOKIE}=; Max-Age=0; Path={CALLBACK_PATH}")
        if self._login.origin.startswith("https:"):
            # Behind a proxy, Streamlit cannot tell that its cookies need never travel in clear.
            cookies = headers.getlist("Set-Cookie")
            del headers["Set-Cookie"]
            for cookie in cookies:
                headers.append("Set-Cookie", f"{cookie}; Secure")


def login_of(cookies: Mapping[str, str]) -> str:
    return logins.identifier(streamlit_internals.signed_claims(dict(cookies)))


def is_current(claims: Mapping[str, Any], origin: str) -> bool:
    is_live = logins.is_live(logins.identifier(claims))
    return is_live and claims.get("is_logged_in") is True and claims.get("origin") == origin


def _begin_login(request: HTTPConnection, answer: MutableHeaders) -> None:
    """It takes the place of the login that this browser had, whose tabs must not outlive it."""
    pairs = (cookie.partition(";")[0] for cookie in answer.getlist("Set-Cookie"))
    if claims := streamlit_internals.signed_claims(cookie_parser(";".join(pairs))):
        logins.end(login_of(request.cookies))
        logins.begin(logins.identifier(claims))


def verified_email(claims: Mapping[str, Any]) -> str | None:
    email = claims.get("email")
    # Some providers send the flag as text.
    is_verified = claims.get("email_verified") in (True, "true")
    return email if is_verified and isinstance(email, str) else None


def _to_provider(page: str) -> Response:
    response = RedirectResponse(streamlit_internals.login_url(), 302)
    if _PAGE_PATH.fullmatch(page):
        response.set_cookie(_PAGE_COOKIE, page, max_age=600, path=CALLBACK_PATH, httponly=True)
    return response


def _page(content: str, status: int) -> Response:
    return HTMLResponse(content, status, {"Cache-Control": "no-store"})
