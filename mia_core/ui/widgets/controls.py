"""Widgets that show a value of the session and write it back.

Streamlit would drop their values at a change of page or of language. Its forms and number fields
are not used: they hold back what was typed, and their messages are in English.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from mia_core.base.i18n import _, current_language, short_number
from mia_core.report.common.blocks import Statement
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks


def bind(
    name: str, value: object, save: Callable[[Any], None], scope: object = ""
) -> dict[str, Any]:
    """Arguments for a widget that is clicked. A new ``scope`` makes a new widget."""
    key = _key(name, scope)
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: save(st.session_state[key])}


def bound(choice: str, scope: object = "") -> dict[str, Any]:
    """Likewise, for a field of ``Choices``."""
    choices = state.choices()
    return bind(choice, getattr(choices, choice), partial(setattr, choices, choice), scope)


def bound_once(choice: str, scope: object = "") -> dict[str, Any]:
    """Likewise, for a slider that jobs redraw: to send its value again would undo a move."""
    choices, key = state.choices(), _key(choice, scope)
    if st.session_state.get(key) != getattr(choices, choice):
        return bound(choice, scope)
    return {"key": key, "on_change": lambda: setattr(choices, choice, st.session_state[key])}


def _key(name: str, scope: object) -> str:
    return f"{state.widget_key(name)}-{current_language()}{scope}"


def segments(label: str, choice: str, names: Mapping[Any, str]) -> None:
    st.segmented_control(
        label,
        list(names),
        format_func=names.__getitem__,
        required=True,
        **bound(choice),
    )


def text(
    label: str,
    name: str,
    value: str,
    save: Callable[[str], None],
    widget: Callable[..., object] = st.text_input,
    **options: Any,
) -> None:
    """Writing its value at each run, as ``bind`` does, would erase what is being typed."""
    fields = state.tab().text_fields
    earlier = fields.get(name)
    if earlier and earlier.shown != value:
        state.renew_widget(name)
    key = state.widget_key(name)
    fields[name] = state.TextField(key, value, save, earlier.refused if earlier else None)
    widget(label, value, key=key, **options)


def save_texts() -> None:
    """Before each run. A callback would be lost if the click that follows cut its run short."""
    for field in state.tab().text_fields.values():
        if (typed := st.session_state.get(field.key, field.shown)) != field.shown:
            field.save(typed)
            field.shown = typed


def number(
    label: str,
    name: str,
    value: float,
    save: Callable[[Any], None],
    bounds: tuple[float, float],
    **options: Any,
) -> None:
    """Whole bounds mean a whole number. An entry that is empty or out of bounds changes nothing."""
    (least, most), fields = bounds, state.tab().text_fields
    kind = type(least)

    def read(typed: str) -> None:
        try:
            entered = kind("".join(typed.split()).removesuffix("%").replace(",", "."))
        except ValueError:
            entered = least - 1
        fields[name].refused = None if least <= entered <= most else typed
        if fields[name].refused is None:
            save(entered)

    shown = f"{value:.12g}".replace(".", "," if current_language() == "fr" else ".")
    text(label, name, shown, read, **options)
    if fields[name].refused is not None:
        values = {"least": short_number(least), "most": short_number(most), "value": shown}
        if kind is int:
            message = _(
                "Give a whole number from {least} to {most}. It stays at {value}.", **values
            )
        else:
            message = _("Give a number from {least} to {most}. It stays at {value}.", **values)
        blocks.callout(Statement("warning", message))
        fields[name].refused = None
