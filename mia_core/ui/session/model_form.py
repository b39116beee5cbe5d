"""One form of the Models or the Defences page: its files, and what was entered beside them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from mia_core.base.errors import ChoiceNeeded
from mia_core.tables.reading.read import Upload
from mia_core.ui.session.slot import Slot

Made = TypeVar("Made")


@dataclass
class ModelForm:
    files: dict[str, Slot | Upload] = field(default_factory=dict)
    fields: dict[str, Any] = field(default_factory=dict)
    # What the files left open, by option, and the user's answers. They go with the files.
    questions: dict[str, ChoiceNeeded] = field(default_factory=dict)
    answers: dict[str, Any] = field(default_factory=dict)
    _digests: dict[str, object] = field(default_factory=dict)
    _made: tuple[object, Any] | None = None

    @property
    def signature(self) -> object:
        """Equal for the same files and entries. It holds nothing of their content."""
        entered = {name: value for name, value in (self.fields | self.answers).items() if value}
        return dict(self._digests), entered

    def put(self, name: str, file: Slot | Upload | None) -> None:
        self.files.pop(name, None)
        self._digests.pop(name, None)
        self.questions, self.answers, self._made = {}, {}, None
        if isinstance(file, Upload):
            self.files[name], self._digests[name] = file, hashlib.sha256(file.content).digest()
        elif file:
            self.files[name], self._digests[name] = file, file.table and file.table.input

    def kept(self, make: Callable[[], Made], *others: "ModelForm") -> Made:
        """Made again only when this form or one of the others changes."""
        signatures = [form.signature for form in (self, *others)]
        if self._made is None or self._made[0] != signatures:
            self._made = None
            self._made = signatures, make()
        found: Made = self._made[1]
        return found
