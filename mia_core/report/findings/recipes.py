"""A recipe in words, and the findings of a repair."""

from collections.abc import Iterable

from mia_core.base.i18n import _, later, percent
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.terms import generator_names
from mia_core.report.common.words import Words
from mia_core.synthetic.search.recipes import REPLACED_SHARE


def recipe_name(steps: Iterable[Values]) -> str:
    return _("; ").join(map(_step_name, steps)) or _(
        "Your release, without identifiers or rare values"
    )


def _step_name(step: Values) -> str:
    names = {
        **{
            name: _("{generator}, newly made with k = {k}", generator=title, k=step["k"])
            for name, title in generator_names().items()
        },
        "smooth": _("Rare values smoothed"),
        "coarsen": _("Coarser {columns}", columns=step["columns"]),
        "redraw": _("Redrawn {columns}", columns=step["columns"]),
        "replace": _(
            "The {share} of rows nearest to one member replaced", share=percent(REPLACED_SHARE)
        ),
    }
    return names.get(step["kind"], str(step["kind"]))


def made_here(values: Values) -> Statement:
    confirmed = {
        "holdout": _("the holdout, which did not guide its choice"),
        "part": _("the part of the holdout that did not guide the search"),
        "rounds": _("new rounds, which did not guide the search"),
    }[values["confirmed_on"]]
    return Statement(
        "warning",
        _("This tool made the release that it judges here, so this is no independent audit."),
        _(
            "Recipe: {recipe}. It was chosen among {tried}, and passed at attempt {attempt} on "
            "{confirmed}. Only those figures are given.",
            recipe=recipe_name(values["steps"]),
            tried=values["tried"],
            attempt=values["attempt"],
            confirmed=confirmed,
        ),
    )


changes_untried = Words(
    "info",
    later("Only new releases were tried."),
    later(
        "Changes to your own can only be tested on 500 outsiders or more, whom it never saw, "
        "and if it has the scales and categories of the real columns."
    ),
)
