"""The limits that a verdict is judged against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Real
from typing import Any

from mia_core.base.errors import InputError
from mia_core.base.i18n import later
from mia_core.base.options import check_choice

DEFAULT_PRIOR = 0.01


@dataclass(frozen=True)
class Limit:
    """A limit's words, for its flag, for its widget and for its line in a report."""

    help: str
    label: str
    sentence: str


def _limit(default: float, help: str, label: str, sentence: str) -> Any:
    return field(default=default, metadata={"limit": Limit(help, label, sentence)})


@dataclass(frozen=True)
class Policy:
    """All are out of 100. The defaults are this project's convention: no law sets them."""

    # 80 is an AUC of 0.6.
    min_protection: float = _limit(
        80.0,
        "Lowest protection rate against the strongest attack.",
        later("Lowest protection against the strongest attack"),
        later("Protection against the strongest attack: at least {limit}."),
    )
    max_exposed: float = _limit(
        5.0,
        "Most members recognised at 1% false alarms, in percent.",
        later("Most members recognised at 1% false alarms (%)"),
        later("Members recognised at 1% false alarms: at most {limit}%."),
    )
    max_copies: float = _limit(
        0.0,
        "Most members copied, verbatim or nearly, beyond chance, in percent.",
        later("Most members copied or nearly copied, beyond chance (%)"),
        later("Members copied or nearly copied, beyond chance: at most {limit}%."),
    )
    max_excess: float = _limit(
        10.0,
        "Most members singled out, linked or guessed beyond the outsiders' rate, in percent.",
        later("Most members singled out, linked or guessed, beyond outsiders (%)"),
        later("Members singled out, linked or guessed, beyond outsiders: at most {limit}%."),
    )

    @property
    def is_loosened(self) -> bool:
        return (
            self.min_protection < Policy.min_protection
            or self.max_exposed > Policy.max_exposed
            or self.max_copies > Policy.max_copies
            or self.max_excess > Policy.max_excess
        )


LIMITS: dict[str, Limit] = {limit.name: limit.metadata["limit"] for limit in fields(Policy)}
# These apply to a model too.
MEMBERSHIP_LIMITS = tuple(name for name in LIMITS if name != "max_excess")


def check_policy(limits: Mapping[str, float] | None, names: Iterable[str] = LIMITS) -> Policy:
    defaults = {name: getattr(Policy, name) for name in names}
    for name, value in (limits or {}).items():
        check_choice("policy", name, defaults)
        if not isinstance(value, Real) or not 0 <= float(value) <= 100:
            raise InputError(
                "The limit {name} is {value}. Give a number from 0 to 100.",
                name=name,
                value=repr(value),
            )
    return Policy(**{name: float(value) for name, value in {**defaults, **(limits or {})}.items()})


def check_prior(prior: object) -> float:
    if not isinstance(prior, Real) or not 0 < float(prior) < 1:
        raise InputError(
            "The prior is {prior}. Give a number between 0 and 1, such as 0.01.", prior=repr(prior)
        )
    return float(prior)
