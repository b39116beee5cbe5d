"""Checks on the options that the API, the command line and the dashboard share."""

from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from typing import Literal, TypeAlias

from mia_core.base.errors import InputError
from mia_core.base.i18n import _

Ncp: TypeAlias = int | Literal["all"]
DEFAULT_NCP = 5
DEFAULT_K = 20
DEFAULT_KS = (2, 3, 5, 10, 20, 50, 100, 200)
DEFAULT_ROUNDS, MOST_ROUNDS = 24, 400
DEFAULT_REPEATS = 2
MOST_EPSILON = 1_000.0
# About the smallest holdout whose intervals at 1% false alarms fit within the default limit.
COMFORTABLE_HOLDOUT = 500
DEFAULT_HOLDOUT_SHARE = 0.3
RECIPES = ("forest", "mlp", "boosting", "logistic")
DEFAULT_SHADOWS = 64
DEFAULT_SIMILARITY = 0.8
DEFAULT_RUN_WORDS = 8
DEFAULT_FALSE_ALARMS = 0.001
DEFAULT_RATE_LIMIT = 60
ROLE_CHOICES = ("numeric", "categorical", "date", "identifier", "ignored")
DECIMAL_MARKS = ("point", "comma")
DATE_ORDERS = ("day-first", "month-first")


def check_ncp(ncp: object) -> Ncp:
    if isinstance(ncp, str) and ncp == "all":
        return "all"
    whole = as_whole_number(ncp)
    if whole is None or whole < 1:
        raise InputError("ncp is {ncp}. Give a whole number of 1 or more, or “all”.", ncp=repr(ncp))
    return whole


def check_seed(seed: object) -> int:
    whole = as_whole_number(seed)
    if whole is None or whole < 0:
        raise InputError("The seed is {seed}. Give a whole number of 0 or more.", seed=repr(seed))
    return whole


def check_whole(name: str, value: object, least: int, most: int | None = None) -> int:
    whole = as_whole_number(value)
    if whole is not None and least <= whole <= (most or whole):
        return whole
    shown = {"name": name, "value": repr(value), "least": least}
    if most is None:
        raise InputError("{name} is {value}. Give a whole number of {least} or more.", **shown)
    raise InputError(
        "{name} is {value}. Give a whole number from {least} to {most}.", **shown, most=most
    )


def check_number(name: str, value: object, least: float, most: float) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= float(value) <= most:
        raise InputError(
            "{name} is {value}. Give a number from {least} to {most}.",
            name=name,
            value=repr(value),
            least=f"{least:g}",
            most=f"{most:g}",
        )
    return float(value)


def check_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError("{name} is a {kind}. Give a string.", name=name, kind=type(value).__name__)
    return value


def check_flag(name: str, value: object) -> bool:
    """A declaration is never read into a value such as "no"."""
    if value not in (True, False):
        raise InputError("{name} is {value}. Give True or False.", name=name, value=repr(value))
    return bool(value)


def check_extras(
    *,
    quick: object,
    by_knowledge: object,
    epsilon: object,
    also_released: object,
    exposed: object = None,
) -> None:
    """Refuse the options of an audit that cannot go together."""
    if quick and (by_knowledge or also_released or epsilon is not None):
        raise InputError(
            "A quick audit runs no attack, so it cannot test an epsilon, other releases, or what "
            "an attacker must know. Ask for a full audit."
        )
    if also_released and (by_knowledge or exposed):
        raise InputError(
            "The exposed members, and what an attacker must know, are measured on one release. "
            "Ask for them in an audit of that release alone."
        )


def check_claim(epsilon: object, delta: object) -> tuple[float | None, float]:
    """Return the epsilon and the delta that a generator's maker claims, if any."""
    if epsilon is None:
        if check_number("delta", delta, 0, 1):
            raise InputError("A delta is given without its epsilon. Give both, or neither.")
        return None, 0.0
    return check_number("epsilon", epsilon, 0, MOST_EPSILON), check_number("delta", delta, 0, 1)


def check_names(name: str, value: object) -> dict[str, str]:
    if not isinstance(value, Mapping | None):
        raise InputError(
            "{name} is a {kind}. Give a dict of column names.", name=name, kind=type(value).__name__
        )
    return {str(key): str(other) for key, other in (value or {}).items()}


def as_names(columns: Sequence[str] | None) -> tuple[str, ...]:
    return (columns,) if isinstance(columns, str) else () if columns is None else tuple(columns)


def check_choice(option: str, value: object, allowed: Collection[str]) -> str:
    if not (isinstance(value, str) and value in allowed):
        raise InputError(
            "{value} is not a valid {option}. Choose one of {allowed}.",
            value=[value],
            option=option,
            # All of them, where a list of columns would be cut short.
            allowed=", ".join(_("“{name}”", name=name) for name in allowed),
        )
    return value


def parse_ks(text: str) -> tuple[int, ...]:
    try:
        ks = tuple(map(int, text.replace(",", " ").replace(";", " ").split()))
    except ValueError:
        ks = ()
    if not ks:
        raise InputError(
            "The values of k are {ks}. Give whole numbers, such as 3, 20, 100.", ks=[text]
        )
    return ks


def as_whole_number(value: object) -> int | None:
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
