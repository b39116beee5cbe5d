"""The administrator's settings file. Anything doubtful in it stops the server from starting."""

import ipaddress
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec

from mia_core.base.errors import InputError
from mia_core.tables.reading.read import reporting_unreadable

CALLBACK_PATH = "/oauth2callback"
Section = TypeVar("Section")
_SHORTEST_SECRET = 32
_Count = Annotated[int, msgspec.Meta(ge=1)]
_Text = Annotated[str, msgspec.Meta(pattern=r"\S")]


class Limits(msgspec.Struct, frozen=True):
    max_file_mb: _Count = 100
    # The demos go through the same reader as uploads, and must fit.
    max_rows: Annotated[int, msgspec.Meta(ge=5_000)] = 100_000
    max_cells: Annotated[int, msgspec.Meta(ge=50_000)] = 5_000_000
    max_jobs: _Count = 2
    max_job_minutes: _Count = 60
    max_tabs: _Count = 10
    # Members, holdout and release, and one being read.
    max_user_files: Annotated[int, msgspec.Meta(ge=4)] = 8


class _HostingSection(Limits, frozen=True, forbid_unknown_fields=True):
    allowed_users: tuple[_Text, ...] | None = None
    # Any other claim, such as a user name, may be one that its owner can change.
    user_claim: Literal["email", "sub", "oid"] = "email"
    verified_by: Annotated[str, msgspec.Meta(pattern="verified|^xms_edov$")] = "email_verified"
    tenant: _Text | None = None
    models: tuple[_Text, ...] = ()


class _AuthSection(msgspec.Struct):
    """Streamlit's own section, which may have further keys."""

    redirect_uri: _Text
    cookie_secret: _Text
    client_id: _Text
    client_secret: _Text
    server_metadata_url: _Text


@dataclass(frozen=True)
class Login:
    # The scheme, name and port under which browsers reach the dashboard.
    origin: str
    allowed_users: frozenset[str] = field(repr=False)
    user_claim: str = "email"
    verified_by: str = "email_verified"
    tenant: str | None = None

    def user(self, claims: Mapping[str, Any]) -> str | None:
        """Who has signed in, if the provider vouches for it."""
        # Some providers send the flag as text.
        is_verified = str(claims.get(self.verified_by)).lower() in ("true", "1")
        name = claims.get(self.user_claim)
        is_proven = is_verified or self.user_claim != "email"
        return name if is_proven and isinstance(name, str) and self.is_of_tenant(claims) else None

    def is_of_tenant(self, claims: Mapping[str, Any]) -> bool:
        return self.tenant is None or str(claims.get("tid")).lower() == self.tenant

    def key(self, user: str) -> str:
        """Beyond ASCII, lower case would merge distinct addresses: the Kelvin sign becomes a k."""
        return user.lower() if user.isascii() and self.user_claim != "sub" else user

    def allows(self, user: str) -> bool:
        return self.key(user) in map(self.key, self.allowed_users)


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
    section = _section(settings, "hosting", _HostingSection)
    if not with_login and ("auth" in settings or section.allowed_users is not None):
        raise InputError(
            "The settings describe a login, which --no-login would ignore. Remove one or the other."
        )
    login = _login(_section(settings, "auth", _AuthSection), section) if with_login else None
    limits = msgspec.convert(msgspec.structs.asdict(section), Limits)
    return Hosting(login, tuple(dict.fromkeys(map(str.strip, section.models))), limits)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _login(auth: _AuthSection, section: _HostingSection) -> Login:
    if len(auth.cookie_secret) < _SHORTEST_SECRET:
        raise InputError(
            "“cookie_secret” could be guessed. Give at least {count} random characters.",
            count=_SHORTEST_SECRET,
        )
    _check_encrypted("server_metadata_url", auth.server_metadata_url)
    _check_encrypted("redirect_uri", auth.redirect_uri)
    public = urlsplit(auth.redirect_uri)
    origin = f"{public.scheme}://{public.netloc}"
    # Streamlit compares it letter for letter with the origin that the browser sends.
    is_usual_port = public.port == {"http": 80, "https": 443}[public.scheme]
    if auth.redirect_uri != origin.lower() + CALLBACK_PATH or is_usual_port:
        raise InputError(
            "“redirect_uri” must be the dashboard's address followed by /oauth2callback, in lower "
            "case and without a default port, as in https://mia.example.org/oauth2callback."
        )
    users = [user.strip() for user in section.allowed_users or ()]
    if not users or (section.user_claim == "email" and not all(map(_is_address, users))):
        raise InputError(
            "Login needs “allowed_users” under [hosting] in the settings. List the whole e-mail "
            "address of each user, without wildcards."
        )
    if section.user_claim == "oid" and not section.tenant:
        raise InputError(
            "An object identifier is unique only within its tenant. Add “tenant” under [hosting]."
        )
    if not find_spec("authlib"):
        raise InputError(
            'Login needs the extra “login”. In the product\'s folder, run: pip install ".[login]"'
        )
    tenant = section.tenant and section.tenant.strip().lower()
    return Login(origin, frozenset(users), section.user_claim, section.verified_by, tenant)


def _check_encrypted(key: str, address: str) -> None:
    try:
        url = urlsplit(address)
        schemes = ("https", "http") if is_loopback(url.hostname or "") else ("https",)
        is_safe = bool(url.hostname) and url.port != 0 and url.scheme in schemes
    except ValueError:
        is_safe = False
    if not is_safe:
        raise InputError("{key} must be an address that starts with https://.", key=[key])


def _section(settings: Mapping[str, Any], name: str, kind: type[Section]) -> Section:
    try:
        return msgspec.convert(settings.get(name, {}), kind)
    except msgspec.ValidationError as error:
        # It names the key and what was expected, and quotes no value.
        raise InputError(
            "The settings under [{section}] are not valid: {problem}. Correct them as the hosting "
            "guide shows.",
            section=name,
            problem=str(error).replace("$.", ""),
        ) from None


def _is_address(text: str) -> bool:
    parts = text.split("@")
    return len(parts) == 2 and all(parts) and not set(text) & set("*,; ")
