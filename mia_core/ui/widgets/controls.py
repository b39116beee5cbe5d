"""Widgets that show a value of the session and write it back.

Only the browser changes a widget: a value that changed elsewhere gets a new one. The browser sends
every value with each request, so one that it had not yet updated would pass for the user's choice.

Streamlit would drop the values at a change of page or of language. Its forms and number fields are
not used: they hold back what was typed, and their messages are in English.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from mia_core.base.i18n import _, current_language, short_number
from mia_core.report.common.blocks import Statement
from mia_core.ui.session import state
from mia_core.ui.widgets import blocks

# A widget's name, the value that it shows, and what saves a new one.
Binding = tuple[str, Any, Callable[[Any], None]]
Options = Iterable[Any] | Mapping[Any, str]


def choice(name: str) -> Binding:
    """Return the binding of a field of ``Choices``."""
    choices = state.choices()
    return name, getattr(choices, name), partial(setattr, choices, name)


def save_changes() -> None:
    """Save what the user changed. If the run is cut short, the next one does it."""
    fields = state.tab().fields
    for name, field in list(fields.items()):
        if field.key not in st.session_state:
            # It has left the page, and its ``save`` may hold tables.
            fields.pop(name, None)
        elif (entered := st.session_state[field.key]) != field.shown:
            field.save(entered)
            field.shown = entered


def _key(binding: Binding, offered: object = None) -> str:
    """Return the widget's key: a new one, unless the browser shows this value and these options."""
    (name, value, save), fields = binding, state.tab().fields
    earlier = fields.get(name)
    if earlier is None or (earlier.shown, earlier.offered) != (value, offered):
        state.renew_widget(name)
    key = state.widget_key(name)
    fields[name] = state.Field(key, value, offered, save, earlier.refused if earlier else None)
    return key


def labels_of(options: Options) -> dict[Any, str]:
    return dict(options) if isinstance(options, Mapping) else {o: str(o) for o in options}


def checkbox(label: str, binding: Binding) -> None:
    st.checkbox(label, binding[1], key=_key(binding), wrap=True)


def toggle(label: str, binding: Binding) -> None:
    st.toggle(label, binding[1], key=_key(binding))


def slider(label: str, binding: Binding, bounds: tuple[int, int], step: int) -> None:
    st.slider(label, *bounds, binding[1], step, key=_key(binding, bounds))


def select_slider(label: str, binding: Binding, options: Options) -> None:
    labels = labels_of(options)
    st.select_slider(label, list(labels), binding[1], labels.__getitem__, _key(binding, labels))


def segments(label: str, binding: Binding, labels: Mapping[Any, str]) -> None:
    st.segmented_control(
        label,
        list(labels),
        default=binding[1],
        format_func=labels.__getitem__,
        required=True,
        key=_key(binding, labels),
    )


def select(
    label: str, binding: Binding, options: Options, *, may_clear: bool = False, **looks: Any
) -> None:
    (name, value, save), labels = binding, labels_of(options)
    value = value if value in labels else None
    key, index = _key((name, value, save), labels), None
    if may_clear:
        # Streamlit offers to clear only a box that has no default.
        st.session_state[key] = value
    elif value in labels:
        index = list(labels).index(value)
    looks = {"placeholder": _("Choose"), **looks}
    st.selectbox(label, list(labels), index, labels.__getitem__, key, **looks)


def multiselect(label: str, binding: Binding, options: list[str], **looks: Any) -> list[str]:
    """Return the chosen values that are still among the ``options``."""
    name, value, save = binding
    chosen = [option for option in value if option in options]
    key = _key((name, chosen, lambda entered: save(tuple(entered))), options)
    st.multiselect(label, options, chosen, key=key, select_all=False, **looks)
    return chosen


def text(
    label: str,
    name: str,
    value: str,
    save: Callable[[str], None],
    widget: Callable[..., object] = st.text_input,
    **options: Any,
) -> None:
    widget(label, value, key=_key((name, value, save)), **options)


def number(
    label: str,
    name: str,
    value: float,
    save: Callable[[Any], None],
    bounds: tuple[float, float],
    **options: Any,
) -> None:
    """Whole bounds mean a whole number. An entry that is empty or out of bounds changes nothing."""
    (least, most), fields = bounds, state.tab().fields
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
