"""The one error that users are meant to see."""

from collections.abc import Iterable
from typing import Self

from mia_core.base.i18n import _


class InputError(ValueError):
    """Bad input. The message names the file, the column and the remedy, and quotes no cell."""

    def __init__(self, message: str, /, **values: object) -> None:
        super().__init__(message)
        self._message = message
        self._values = values

    def __str__(self) -> str:
        return _(self._message, **self._values)


class ChoiceNeeded(InputError):
    """The input can be read in several ways, and only the user knows which is right."""

    option = ""
    choices: tuple[str, ...] = ()

    def of(self, option: str, choices: Iterable[str]) -> Self:
        self.option, self.choices = option, tuple(choices)
        return self

    @property
    def question(self) -> str:
        return super().__str__()

    def __str__(self) -> str:
        return _(
            "{question} Set {flag} (in Python, {option}) to one of {choices}.",
            question=self.question,
            flag="--" + self.option.replace("_", "-"),
            option=self.option,
            choices=self.choices,
        )
