"""The administrator's settings file. Anything doubtful in it stops the server from starting."""

import ipaddress
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from mia_core.base.errors import InputError
from mia_core.tables.reading.read import reporting_unreadable

CALLBACK_PATH = "/oauth2callback"
_AUTH_KEYS = ("redirect_uri", "cookie_secret", "client_id", "client_secret", "server_metadata_url")
_SHORTEST_SECRET = 32
# The demos go through the same reader as uploads, and must fit.
_LOWEST_LIMITS = {"max_rows": 5_000, "max_cells": 50_000}


@dataclass(frozen=True)
class Limits:
    max_file_mb: int = 100
    max_rows: int = 100_000
    max_cells: int = 5_000_000
    max_jobs: int = 2


@dataclass(frozen=True)
class Login:
    # The scheme, name and port under which browsers reach the dashboard.
    origin: str
    allowed_users: frozenset[str] = field(repr=False)

    def allows(self, email: str) -> bool:
        return _folded(email) in self.allowed_users


@dataclass(frozen=True)
class Hosting:
    login: Login | None
    models: tuple[str, ...] = ()
    limits: Limits = field(default_factory=Limits)


def read_file(path: Path) -> dict[str, Any]:
    with reporting_unreadable(path):
        content = path.read_bytes()
    try:
        found = tomllib.loads(content.decode())
    except (tomllib.TOMLDecodeError, UnicodeDecodeError):
        # The parser's message could quote a secret.
        found = None
    if found is None or path.suffix != ".toml":
        raise InputError(
            "{file} is not a valid TOML file. Check its quotation marks and brackets, and that "
            "its name ends in .toml.",
            file=str(path),
        )
    return found


def parse(settings: Mapping[str, Any], *, with_login: bool = True) -> Hosting:
    section, limit_names = _section(settings, "hosting"), [limit.name for limit in fields(Limits)]
    known = ["allowed_users", "models", *limit_names]
    if unknown := sorted(section.keys() - known):
        raise InputError(
            "Under [hosting], {keys} is not a setting. The settings are {known}.",
            keys=unknown,
            known=known,
        )
    if not with_login and ("auth" in settings or "allowed_users" in section):
        raise InputError(
            "The settings describe a login, which --no-login would ignore. Remove one or the other."
        )
    limits = {name: _limit(name, section[name]) for name in limit_names if name in section}
    login = _login(_section(settings, "auth"), section) if with_login else None
    return Hosting(login, _texts(section, "models"), Limits(**limits))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _login(auth: Mapping[str, Any], section: Mapping[str, Any]) -> Login:
    if missing := [key for key in _AUTH_KEYS if not _is_text(auth.get(key))]:
        raise InputError(
            "Login needs {keys} under [auth] in the settings. Add them, each as text.", keys=missing
        )
    if len(auth["cookie_secret"]) < _SHORTEST_SECRET:
        raise InputError(
            "“cookie_secret” could be guessed. Give at least {count} random characters.",
            count=_SHORTEST_SECRET,
        )
    _check_encrypted(auth, "server_metadata_url")
    _check_encrypted(auth, "redirect_uri")
    public = urlsplit(auth["redirect_uri"])
    origin = f"{public.scheme}://{public.netloc}"
    # Streamlit compares it letter for letter with the origin that the browser sends.
    is_usual_port = public.port == {"http": 80, "https": 443}[public.scheme]
    if auth["redirect_uri"] != origin.lower() + CALLBACK_PATH or is_usual_port:
        raise InputError(
            "“redirect_uri” must be the dashboard's address followed by /oauth2callback, in lower "
            "case and without a default port, as in https://mia.example.org/oauth2callback."
        )
    users = _texts(section, "allowed_users")
    if not users or not all(map(_is_address, users)):
        raise InputError(
            "Login needs “allowed_users” under [hosting] in the settings. List the whole e-mail "
            "address of each user, without wildcards."
        )
    if not find_spec("authlib"):
        raise InputError(
            'Login needs the extra “login”. In the product\'s folder, run: pip install ".[login]"'
        )
    return Login(origin, frozenset(map(_folded, users)))


def _check_encrypted(auth: Mapping[str, Any], key: str) -> None:
    try:
        url = urlsplit(auth[key])
        schemes = ("https", "http") if is_loopback(url.hostname or "") else ("https",)
        is_safe = bool(url.hostname) and url.port != 0 and url.scheme in schemes
    except ValueError:
        is_safe = False
    if not is_safe:
        raise InputError("{key} must be an address that starts with https://.", key=[key])


def _section(settings: Mapping[str, Any], name: str) -> Mapping[str, Any]:
    found = settings.get(name, {})
    if not isinstance(found, Mapping):
        raise InputError("In the settings, write [{name}] as a section.", name=name)
    return found


def _texts(section: Mapping[str, Any], key: str) -> tuple[str, ...]:
    found = section.get(key, [])
    if not isinstance(found, list) or not all(map(_is_text, found)):
        raise InputError('{key} must be a list of texts, as in ["one", "two"].', key=[key])
    return tuple(dict.fromkeys(text.strip() for text in found))


def _limit(key: str, value: object) -> int:
    least = _LOWEST_LIMITS.get(key, 1)
    if type(value) is not int or value < least:
        raise InputError("{key} must be a whole number, {least} or more.", key=[key], least=least)
    return value


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_address(text: str) -> bool:
    parts = text.split("@")
    return len(parts) == 2 and all(parts) and not set(text) & set("*,; ")


def _folded(email: str) -> str:
    """Beyond ASCII, lower case would merge distinct addresses: the Kelvin sign becomes a k."""
    return email.lower() if email.isascii() else email
