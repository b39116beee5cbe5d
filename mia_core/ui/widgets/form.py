"""Fields whose values wait for a click, and outlive a change of page or of language."""

from dataclasses import dataclass
from functools import partial
from typing import Any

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
        binding = self._field(field, False)
        controls.checkbox(label, binding)
        return bool(binding[1])

    def slider(
        self, label: str, field: str, default: int, bounds: tuple[int, int], step: int
    ) -> int:
        binding = self._field(field, default)
        controls.slider(label, binding, bounds, step)
        return int(binding[1])

    def select(
        self,
        label: str,
        field: str,
        options: controls.Options,
        placeholder: str | None = None,
        *,
        default: object = None,
    ) -> Any:
        """With a placeholder it may stay empty. Else it starts at ``default``, or at the first."""
        labels = controls.labels_of(options)
        if default not in labels and not placeholder:
            default = next(iter(labels))
        name, value, save = self._field(field, default)
        if value not in labels:
            save(value := default)
        binding, hint = (name, value, save), placeholder or _("Choose")
        controls.select(label, binding, labels, may_clear=bool(placeholder), placeholder=hint)
        return value

    def multiselect(
        self, label: str, field: str, options: list[str], placeholder: str
    ) -> list[str]:
        return controls.multiselect(label, self._field(field, ()), options, placeholder=placeholder)

    def _field(self, field: str, default: object) -> controls.Binding:
        name = f"{self.name}-{field}"
        return name, self.values.setdefault(name, default), partial(self.values.__setitem__, name)
