"""The pages of those who are not let in. They are plain HTML, as these visitors get no session."""

from html import escape
from pathlib import Path
from urllib.parse import urlencode

from mia_core.base.i18n import _, current_language
from mia_core.report.common.blocks import Statement
from mia_core.report.render import markup
from mia_core.ui.server import streamlit_internals

SIGN_IN_PATH = "/auth/start"
_HERE = Path(__file__).parent
_STYLES = (_HERE.parents[1] / "report" / "render" / "blocks.css", _HERE / "login_pages.css")


def invitation(page: str) -> str:
    text = _("Sign in to open the dashboard.")
    detail = _("It is reserved for the people whom its administrator has listed.")
    link = f"{SIGN_IN_PATH}?{urlencode({'page': page})}"
    return _document(Statement("info", text, detail), _("Sign in"), link)


def not_listed(email: str) -> str:
    text = _("{email} is not on the list of allowed users.", email=email)
    return _refusal(text, _("Ask the administrator to add you, or sign in with another account."))


def unverified() -> str:
    text = _("Your identity provider has not confirmed your e-mail address.")
    return _refusal(text, _("Verify the address with that provider, then sign in again."))


def wrong_address(origin: str) -> str:
    text = _("The dashboard is at {address}.", address=origin)
    detail = _("If that is the address that you typed, the proxy must pass on the Host header.")
    return _document(Statement("warning", text, detail), _("Open the dashboard"), origin)


def _refusal(text: str, remedy: str) -> str:
    return _document(
        Statement("bad", text, remedy), _("Sign out"), streamlit_internals.login_paths()[1]
    )


def _document(statement: Statement, action: str, link: str) -> str:
    style = "".join(path.read_text(encoding="utf-8") for path in _STYLES)
    logo = (_HERE.parent / "logo.svg").read_text(encoding="utf-8")
    return (
        f'<!doctype html><html lang="{current_language()}"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<link rel="icon" href="data:,"><title>Audit MIA</title><style>{style}</style>'
        f"<main>{logo}{markup.callout(statement, lead=True)}"
        f'<a href="{escape(link)}">{escape(action)}</a></main></html>'
    )
