"""The few things that only a script in the browser can do. No user text ever enters one."""

import json

import streamlit as st

from mia_core.base.i18n import _, current_language
from mia_core.ui.server import site
from mia_core.ui.session import state

_CHECK_MILLISECONDS = 1000


def translate_widgets() -> None:
    """Streamlit has no translation, so the style sheet puts these texts in the place of its own."""
    texts = {"upload-label": _("Choose a file"), "no-results": _("Nothing matches")}
    if hosting := site.hosting():
        # Streamlit gives its reason in English, and only in a tooltip.
        texts["upload-refusal"] = _(
            "This file was not received. Check that it is under {size} MB; if so, reload the page.",
            size=hosting.limits.max_file_mb,
        )
    rules = (f"--{name}: {json.dumps(text, ensure_ascii=False)};" for name, text in texts.items())
    st.html(f"<style>:root {{ {' '.join(rules)} }}</style>")
    _run(f"document.documentElement.lang = {json.dumps(current_language())};")


def scroll_to_top() -> None:
    # With a new comment, the browser runs it again.
    state.renew_widget("top")
    _run(
        f"/* {state.widget_key('top')} */"
        'document.querySelector("[data-testid=stMain]").scrollTo(0, 0);'
    )


def click_once_drawn(key: str) -> None:
    _run(
        f"""{{
        const waiting = setInterval(() => {{
            const button = document.querySelector({json.dumps(f".st-key-{key} button")});
            if (button) {{ clearInterval(waiting); button.click(); }}
        }}, 50);
        setTimeout(() => clearInterval(waiting), 60000);
        }}"""
    )


def leave_when_refused(address: str) -> None:
    """A page whose session was closed would otherwise stay on the screen, rows and all."""
    _run(
        f"""window.loginCheck ??= setInterval(async () => {{
            const answer = await fetch({json.dumps(address)}).catch(() => null);
            if (answer?.status === 403 && !window.isLeaving) {{
                document.body.replaceChildren();
                location.reload();
            }}
        }}, {_CHECK_MILLISECONDS});
        window.onbeforeunload = () => {{ window.isLeaving = true; }};"""
    )


def _run(script: str) -> None:
    st.html(f'<span class="script"></span><script>{script}</script>', unsafe_allow_javascript=True)
