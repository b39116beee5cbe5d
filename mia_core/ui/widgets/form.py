"""Fields whose values wait for a click, and outlive a change of page or of language."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from mia_core.base.i18n import _
from mia_core.ui.widgets import controls


@dataclass(frozen=True)
class Form:
    """Each method draws a field and gives its value, which is kept in ``values``."""

    values: dict[str, Any]
    name: str

    def text(self, label: str, field: str, default: str = "", **options: Any) -> str:
        name, value, save = self._field(field, default)
        controls.text(label, name, value, save, **options)
        return str(value)

    def number(
        self, label: str, field: str, default: float, bounds: tuple[float, float], **options: Any
    ) -> Any:
        name, value, save = self._field(field, default)
        controls.number(label, name, value, save, bounds, **options)
        return value

    def checkbox(self, label: str, field: str) -> bool:
        return st.checkbox(label, wrap=True, **controls.bind(*self._field(field, False)))

    def slider(
        self, label: str, field: str, default: int, bounds: tuple[int, int], step: int
    ) -> int:
        return int(
            st.slider(label, *bounds, step=step, **controls.bind(*self._field(field, default)))
        )

    def select(
        self,
        label: str,
        field: str,
        options: Iterable[str] | Mapping[Any, str],
        placeholder: str | None = None,
        *,
        default: object = None,
    ) -> Any:
        """With a placeholder it may stay empty. Else it starts at ``default``, or at the first."""
        labels = options if isinstance(options, Mapping) else {name: name for name in options}
        if default not in labels and not placeholder:
            default = next(iter(labels))
        name, value, save = self._field(field, default)
        if value not in labels:
            save(value := default)
        st.selectbox(
            label,
            list(labels),
            None if placeholder else 0,
            labels.__getitem__,
            placeholder=placeholder or _("Choose"),
            **controls.bind(name, value, save),
        )
        return value

    def multiselect(
        self, label: str, field: str, options: list[str], placeholder: str
    ) -> list[str]:
        name, value, save = self._field(field, [])
        chosen = [option for option in value if option in options]
        binding = controls.bind(name, chosen, save)
        st.multiselect(label, options, placeholder=placeholder, select_all=False, **binding)
        return chosen

    def _field(self, field: str, default: object) -> tuple[str, Any, Any]:
        name = f"{self.name}-{field}"
        return name, self.values.setdefault(name, default), partial(self.values.__setitem__, name)
