"""The limits that a verdict is judged against."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from numbers import Real

from mia_core.base.errors import InputError
from mia_core.base.options import check_choice

DEFAULT_PRIOR = 0.01


@dataclass(frozen=True)
class Policy:
    """All are out of 100. The defaults are this project's convention: no law sets them."""

    # The strongest attack's protection rate; 80 is an AUC of 0.6.
    min_protection: float = 80.0
    # Members recognised at 1% false alarms.
    max_exposed: float = 5.0
    # Members copied verbatim, beyond those that chance explains.
    max_copies: float = 0.0


def check_policy(limits: Mapping[str, float] | None) -> Policy:
    defaults = asdict(Policy())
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
