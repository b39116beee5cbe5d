"""The pages of those who are not let in. They are plain HTML, as these visitors get no session."""

from html import escape
from pathlib import Path
from urllib.parse import urlencode

from mia_core.base.i18n import _, current_language
from mia_core.report.common.blocks import Statement
from mia_core.report.render import markup
from mia_core.ui.server import streamlit_internals
from mia_core.ui.server.provider import Failure

SIGN_IN_PATH = "/auth/start"
_HERE = Path(__file__).parent
_STYLES = (_HERE.parents[1] / "report" / "render" / "blocks.css", _HERE / "login_pages.css")


def invitation(page: str) -> str:
    text = _("Sign in to open the dashboard.")
    detail = _("It is reserved for the people whom its administrator has listed.")
    return _to_sign_in(Statement("info", text, detail), page)


def ended(page: str) -> str:
    text = _("Your login has ended. Sign in again to go on.")
    detail = _(
        "A login lasts 12 hours at most, and ends when the server restarts. Your files were "
        "dropped, and any upload or download was stopped: load them again."
    )
    return _to_sign_in(Statement("warning", text, detail), page)


def failed(failure: Failure, page: str) -> str:
    texts = {
        "denied": (
            _("The identity provider did not let you in, or you cancelled."),
            _("Sign in again. If it refuses again, ask the administrator for access."),
        ),
        "unreachable": (
            _("The identity provider is not answering."),
            _("Try again in a few minutes. If it lasts, tell the administrator."),
        ),
        "client_refused": (
            _("The identity provider does not recognise this dashboard."),
            _("Your account is not at fault. The administrator must check the client's secret."),
        ),
        "stale": (
            _("This sign-in took too long, or its link was already used."),
            _("Sign in again, in a browser that accepts cookies."),
        ),
        "unusable": (
            _("The identity provider's answer could not be used."),
            _("Sign in again. If it lasts, the administrator must check the login's settings."),
        ),
    }
    return _to_sign_in(Statement("bad", *texts[failure]), page)


def not_listed(email: str) -> str:
    text = _("{email} is not on the list of allowed users.", email=email)
    return _refusal(text, _("Ask the administrator to add you, or sign in with another account."))


def unverified() -> str:
    text = _("Your identity provider has not confirmed your e-mail address.")
    return _refusal(text, _("Verify the address with that provider, then sign in again."))


def unproven(claim: str) -> str:
    text = _("Your identity provider did not send {claim}, which the login needs.", claim=[claim])
    remedy = _(
        "Only the administrator can fix this. The hosting guide says how, for each provider."
    )
    return _refusal(text, remedy)


def other_tenant() -> str:
    text = _("This account belongs to another organisation.")
    return _refusal(text, _("Sign out, then sign in with your account in this one."))


def wrong_address(origin: str) -> str:
    text = _("The dashboard is at {address}.", address=origin)
    detail = _("If that is the address that you typed, the proxy must pass on the Host header.")
    return _document(Statement("warning", text, detail), _("Open the dashboard"), origin)


def _to_sign_in(statement: Statement, page: str) -> str:
    return _document(statement, _("Sign in"), f"{SIGN_IN_PATH}?{urlencode({'page': page})}")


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
