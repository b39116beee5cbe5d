"""The exchange with the identity provider, where Streamlit's own would say too little."""

import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal, TypeAlias

from starlette.requests import Request
from starlette.responses import Response

from mia_core.ui.server.settings import Login

Failure: TypeAlias = Literal["denied", "unreachable", "client_refused", "stale", "unusable"]

_log = logging.getLogger(__name__)
_failures: ContextVar[list[Failure]] = ContextVar("failures")


@contextmanager
def noting_failures() -> Iterator[list[Failure]]:
    """Streamlit answers every failure with a redirection, which says nothing."""
    token = _failures.set(found := list[Failure]())
    try:
        yield found
    finally:
        _failures.reset(token)


def random_state() -> str:
    """Some providers refuse one of under 32 characters."""
    return secrets.token_hex(24)


class Provider:
    """Stands for Authlib's client."""

    def __init__(self, client: Any, login: Login) -> None:
        self._client, self._login = client, login

    def __getattr__(self, name: str) -> Any:
        return getattr(self._client, name)

    async def authorize_redirect(self, request: Request, redirect_uri: str) -> Any:
        fresh = {"state": random_state(), "nonce": random_state()}
        try:
            return await self._client.authorize_redirect(request, redirect_uri, **fresh)
        except Exception as error:
            _note("unreachable", error)
            return Response()

    async def authorize_access_token(self, request: Request) -> Any:
        try:
            token = await self._client.authorize_access_token(request)
            await self._add_address(token)
        except Exception as error:
            _note(_kind_of(error), error)
            return {}
        return token

    async def _add_address(self, token: Any) -> None:
        """An address and its proof must come from the same statement."""
        claims, proof = token["userinfo"], self._login.verified_by
        if self._login.user_claim != "email" or {"email", proof} <= claims.keys():
            return
        if not (await self._client.load_server_metadata()).get("userinfo_endpoint"):
            return
        told = await self._client.userinfo(token=token)
        if told.get("sub") == claims["sub"] and told.get("email"):
            kept = {name: value for name, value in claims.items() if name != proof}
            token["userinfo"] = kept | {
                name: told[name] for name in ("email", proof) if name in told
            }


def _kind_of(error: Exception) -> Failure:
    status = getattr(getattr(error, "response", None), "status_code", 0)
    if getattr(error, "error", None) in ("invalid_client", "unauthorized_client"):
        return "client_refused"
    if getattr(error, "error", None) in ("invalid_grant", "mismatching_state"):
        return "stale"
    is_transport = any(kind.__name__ == "TransportError" for kind in type(error).__mro__)
    return "unreachable" if is_transport or status >= 500 else "unusable"


def _note(failure: Failure, error: Exception) -> None:
    # The message could quote a claim or a token.
    _log.warning("Sign-in failed (%s): %s", failure, type(error).__name__)
    _failures.get([]).append(failure)
