"""The product's vocabulary, so that every output calls a thing by the same name."""

from collections.abc import Iterable
from typing import TypeAlias

from mia_core.base.i18n import _, number, percent
from mia_core.base.options import Ncp
from mia_core.evidence.attack import Interval
from mia_core.evidence.auc import Rate
from mia_core.generators.registry import GENERATORS, generator_kind
from mia_core.models.result import ModelAudit
from mia_core.synthetic.metrics.view import Variant
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.rounds.result import GeneratorAudit
from mia_core.tables.table import Part, Role

TableAudit: TypeAlias = ReleaseAudit | GeneratorAudit
Audit: TypeAlias = TableAudit | ModelAudit


def all_quoted(names: Iterable[str]) -> str:
    """Return them all, where a message would cut a list short."""
    return ", ".join(_("“{name}”", name=name) for name in names)


def part_name(part: Part) -> str:
    names = {"members": _("Members"), "holdout": _("Holdout"), "synthetic": _("Synthetic release")}
    return names[part]


def role_name(role: Role) -> str:
    names = {
        "numeric": _("Quantity"),
        "categorical": _("Category"),
        "date": _("Date"),
        "ignored": _("Left out"),
    }
    return names[role]


def reason_name(reason: str) -> str:
    """Why a column has its role."""
    names = {
        "numbers": _("It holds numbers"),
        "dates": _("It holds dates"),
        "times": _("It holds times of day or durations"),
        "text": _("It holds words"),
        "few_values": _("It holds at most 5 different whole numbers"),
        "code": _("Its name or its leading zeros mark it as a code"),
        "declared": _("Its source declares it a category"),
        "identifier": _("An identifier names a person, and says nothing of what they are like"),
        "personal_detail": _("A name or contact detail identifies a person"),
        "free_text": _("Free text cannot be compared; only its reuse is checked"),
        "counter": _("It numbers the rows"),
        "empty": _("It is empty"),
        "not_shared": _("It is absent or blank in a table"),
        "unmatched": _("The release writes it in a way that could not be matched"),
        "constant": _("The release has one value in every row"),
        "link": _("It links each avatar to its member"),
        "chosen": _("Your choice"),
    }
    return names.get(reason, reason)


def variant_name(variant: Variant) -> str:
    return _("Normalised MIA") if variant == "normalised" else _("Raw MIA")


def generator_names() -> dict[str, str]:
    return {name: _(generator_kind(name).title) for name in GENERATORS}


def k_name(generator: str) -> str:
    # A saved sweep may name a later version's generator.
    return _(generator_kind(generator).k_label) if generator in GENERATORS else "k"


def ncp_name(ncp: Ncp) -> str:
    return _("all") if ncp == "all" else str(ncp)


def interval_text(rate: Rate) -> str:
    low, high = rate.interval
    return _("95% interval: {low} to {high}", low=number(low, 1), high=number(high, 1))


def share_text(share: float | None, interval: Interval | None) -> str:
    if share is None or interval is None:
        return "–"
    low, high = (number(100 * end, 1) for end in interval)
    return _("{value} ({low} to {high})", value=percent(share, 1), low=low, high=high)


def figure_text(value: float, interval: Interval, digits: int) -> str:
    low, high = (number(end, digits) for end in interval)
    return _("{value} ({low} to {high})", value=number(value, digits), low=low, high=high)


def p_value_text(p_value: float) -> str:
    return f"p < {number(0.001, 3)}" if p_value < 0.001 else f"p = {number(p_value, 3)}"
