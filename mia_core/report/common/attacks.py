"""The attacks and their attackers, in words and tables."""

from mia_core.base.i18n import _
from mia_core.evidence.attack import AttackEvidence
from mia_core.models.attacks import MODEL_ATTACKS
from mia_core.report.common import attacks as terms
from mia_core.report.common.blocks import TextTable
from mia_core.report.common.terms import figure_text, share_text
from mia_core.synthetic.attacks.attack import ADDED_UP
from mia_core.synthetic.attacks.combined import COMBINED
from mia_core.synthetic.attacks.patterns.text import SIMILAR_TEXT
from mia_core.synthetic.attacks.registry import ATTACKS
from mia_core.synthetic.histories.attacks import HISTORY_ATTACKS
from mia_core.synthetic.rounds.pooled_attacks import PER_PERSON
from mia_core.synthetic.search.informed import HOLES, INFORMED

_ON_SOME_RELEASES = (SIMILAR_TEXT, PER_PERSON, INFORMED, HOLES)
_KINDS = {
    kind.name: kind
    for kind in (*ATTACKS, *HISTORY_ATTACKS, *_ON_SOME_RELEASES, COMBINED, *MODEL_ATTACKS)
}


def attack_name(name: str) -> str:
    """A later version's attack goes by its code."""
    if name.endswith(ADDED_UP):
        return _("{attack}, added up", attack=attack_name(name.removesuffix(ADDED_UP)))
    kind, _colon, table = name.partition(":")
    if kind not in _KINDS:
        return name
    return f"{_(_KINDS[kind].title)} ({table})" if table else _(_KINDS[kind].title)


def attack_description(name: str) -> str:
    if name.endswith(ADDED_UP):
        return _("Runs that attack on each release, and adds up each person's scores.")
    kind = name.partition(":")[0]
    return _(_KINDS[kind].description) if kind in _KINDS else _("Added by a later version.")


def knowledge(code: str) -> str:
    names = {
        "target": _("The person's row"),
        "population": _("The person's row, and data on similar people"),
        "candidates": _("The rows of a list of candidates that includes the members"),
        "labels": _("That list, and the truth about part of it"),
        "generator": _("That list, and the use of the generator with the same settings"),
        "losses": _("The record, and the model's probabilities for it"),
        "tokens": _("The text, and the model's probabilities for each of its words"),
        "reference": _("The record, the model's probabilities, and a model that never saw it"),
        "rewordings": _("The text, and the model's probabilities for any text"),
        "shadows": _("The record, the model's probabilities, similar data and the training recipe"),
    }
    return names.get(code, code)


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
            (terms.attack_name(a.name), terms.attack_description(a.name), terms.knowledge(a.knows))
            for a in attacks
        ),
    )
