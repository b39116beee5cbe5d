"""The attacks and their attackers, in words and tables."""

from mia_core.base.i18n import _
from mia_core.evidence.attack import AttackEvidence
from mia_core.report.common import attacks as terms
from mia_core.report.common.blocks import TextTable
from mia_core.report.common.terms import figure_text, share_text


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


def attacks_table(attacks: tuple[AttackEvidence, ...]) -> TextTable:
    """The strongest first. The last column is there only if the holdout resolves it."""
    header = (_("Attack"), _("Protection"), "AUC", _("Recognised at 1% false alarms"), _("At 0.1%"))
    rows = tuple(
        (
            terms.attack_name(attack.name),
            figure_text(attack.rate.protection, attack.rate.interval, 0),
            figure_text(attack.auc, attack.auc_interval, 2),
            share_text(attack.tpr_at_1pct_fpr, attack.tpr_at_1pct_fpr_interval),
            share_text(attack.tpr_at_01pct_fpr, attack.tpr_at_01pct_fpr_interval),
        )
        for attack in sorted(attacks, key=lambda attack: attack.rate.protection)
    )
    width = 4 if attacks[0].tpr_at_01pct_fpr is None else 5
    return TextTable(header[:width], tuple(row[:width] for row in rows))


def attackers_table(attacks: tuple[AttackEvidence, ...]) -> TextTable:
    return TextTable(
        (_("Attack"), _("What it does"), _("What the attacker must know")),
        tuple(
            (terms.attack_name(a.name), terms.attack_story(a.name), terms.knowledge(a.knows))
            for a in attacks
        ),
    )
