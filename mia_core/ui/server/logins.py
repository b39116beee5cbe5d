"""The logins that this server has seen begin, and not yet end.

A signed cookie alone cannot be taken back. Listing the live ones, rather than the ended ones,
means that a restart cannot revive any.
"""

import hashlib
import json
import time
from collections.abc import Mapping
from typing import Any

# Streamlit's own cookie lasts 30 days, even for someone whose account has been closed since.
LOGIN_SECONDS = 12 * 3600
ALIVE_PATH = "/auth/alive/"

_ends: dict[str, float] = {}


def identifier(claims: Mapping[str, Any]) -> str:
    """The claims hold a nonce, so two logins of one user differ."""
    return hashlib.sha256(json.dumps(claims, sort_keys=True).encode()).hexdigest()


def begin(login: str) -> None:
    for expired in [other for other in _ends if not is_live(other)]:
        end(expired)
    _ends[login] = time.time() + LOGIN_SECONDS


def end(login: str) -> None:
    _ends.pop(login, None)


def is_live(login: str) -> bool:
    return time.time() < _ends.get(login, 0)
