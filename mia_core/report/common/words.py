"""The words of a finding whose sentences are always the same."""

from collections.abc import Callable

from mia_core.base.i18n import _, short_number
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import Statement, Tone, Values
from mia_core.report.common.terms import p_value_text, part_name

# How these placeholders are written in every finding. Any other is the value of that name.
_USUAL: dict[str, Callable[[Values], object]] = {
    "attack": lambda values: attack_name(values["attack"]),
    "column": lambda values: [values["column"]],
    "limit": lambda values: short_number(values["limit"]),
    "p": lambda values: p_value_text(values["p_value"]),
    "table": lambda values: part_name(values["table"]),
}


class Words:
    """``shown`` says how to write a placeholder that is more than a plain value."""

    def __init__(self, tone: Tone, *texts: str, **shown: Callable[[Values], object]) -> None:
        self._tone, self._texts = tone, texts
        self._shown = {n: f for n, f in (_USUAL | shown).items() if f"{{{n}}}" in "".join(texts)}

    def __call__(self, values: Values) -> Statement:
        written = {**values, **{name: show(values) for name, show in self._shown.items()}}
        return Statement(self._tone, *(_(text, **written) for text in self._texts))
