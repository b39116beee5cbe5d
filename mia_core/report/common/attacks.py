"""The attacks and their attackers, in words."""

from mia_core.base.i18n import _, number, percent
from mia_core.evidence.attack import Interval
from mia_core.synthetic.exposure import LeakingColumn
from mia_core.synthetic.groups import Group


def attack_name(name: str) -> str:
    return _descriptions()[name][0]


def attack_story(name: str) -> str:
    return _descriptions()[name][1]


def knowledge(code: str) -> str:
    names = {
        "target": _("The person's row"),
        "population": _("The person's row, and data on similar people"),
        "candidates": _("The rows of a list of candidates that includes the members"),
        "labels": _("That list, and the truth about part of it"),
        "losses": _("The record, and the model's probabilities for it"),
        "tokens": _("The text, and the model's probabilities for each of its words"),
        "reference": _("The record, the model's probabilities, and a model that never saw it"),
        "rewordings": _("The text, and the model's probabilities for any text"),
        "shadows": _("The record, the model's probabilities, similar data and the training recipe"),
    }
    return names[code]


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


def group_name(group: Group) -> str:
    names = {
        "outliers": _("Outliers (the most unusual tenth)"),
        "typical": _("Everyone else"),
        "lowest": _("{column}: lowest quarter", column=group.column),
        "highest": _("{column}: highest quarter", column=group.column),
        "gap": _("{column}: no value", column=group.column),
        "level": f"{group.column} = {group.level}",
    }
    return names[group.kind]


def exposed_text(group: Group) -> str:
    if group.exposed is None:
        return _("Withheld: it would single out under 10 people")
    return f"{number(group.exposed)} ({percent(group.exposed / group.members)})"


def channel(column: LeakingColumn) -> str:
    return _("Exact values reused") if column.through == "values" else _("Values stay too close")


def _descriptions() -> dict[str, tuple[str, str]]:
    return {
        "copies": (_("Copies"), _("Looks for the person's exact row.")),
        "nearest": (_("Nearest row"), _("Looks for a row very like the person's.")),
        "calibrated": (
            _("Calibrated distance"),
            _("Checks whether that row is closer than similar real people are."),
        ),
        "calibrated_components": (
            _("Calibrated, rare traits"),
            _("The same, with more weight on rare traits."),
        ),
        "realigned": (
            _("Calibrated, realigned"),
            _("The same, once columns that have shifted are moved back onto the population."),
        ),
        "density_ratio": (
            _("Density ratio"),
            _("Checks whether the release is denser around the person than the population is."),
        ),
        "vote": (_("Vote"), _("Lets each synthetic row point to the candidates nearest to it.")),
        "unmixing": (
            _("Unmixing"),
            _("Works out which candidates were blended into each synthetic row."),
        ),
        "value_reuse": (
            _("Value reuse"),
            _("Looks for the person's rare exact values, in rows that resemble them."),
        ),
        "rare_pairs": (_("Rare pairs"), _("Looks for pairs of values that few other people have.")),
        "combined": (_("Combined"), _("Learns from known cases how to weigh all the others.")),
        "loss": (_("Loss"), _("Checks whether the model is unusually sure about the record.")),
        "reference": (
            _("Reference"),
            _("Checks whether it is surer than a model that never saw the record."),
        ),
        "reference_mean": (
            _("Reference, plain mean"),
            _("The same, where a few very well learnt words can decide."),
        ),
        "lira": (
            "LiRA",
            _("Compares it with imitations (shadow models) trained with and without the record."),
        ),
        "lira_offline": (_("LiRA offline"), _("The same, with only the imitations that lack it.")),
        "rmia": (
            "RMIA",
            _("Checks whether the record gains more over the imitations than other records do."),
        ),
        "neighbour": (
            _("Neighbour"),
            _("Checks whether the model prefers the exact text to small rewordings of it."),
        ),
        "zlib": ("zlib", _("Weighs the loss against how repetitive the text is.")),
        "min_k": ("Min-K%", _("Looks only at the words that surprise the model most.")),
        "min_k_plus": ("Min-K%++", _("The same, against what else the model could have written.")),
    }
