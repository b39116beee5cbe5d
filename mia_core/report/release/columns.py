"""A result's tables, as text. Every output lays out the same cells."""

from dataclasses import dataclass

from mia_core.base.i18n import _, number
from mia_core.evidence.attack import AttackEvidence
from mia_core.report.common import attacks as terms
from mia_core.report.common.terms import reason_name, role_name
from mia_core.synthetic.exposure import LeakingColumn
from mia_core.synthetic.groups import Group
from mia_core.tables.table import Column


@dataclass(frozen=True)
class TextTable:
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def attacks_table(attacks: tuple[AttackEvidence, ...]) -> TextTable:
    """The strongest first. The last column is there only if the holdout resolves it."""
    header = (_("Attack"), _("Protection"), "AUC", _("Recognised at 1% false alarms"), _("At 0.1%"))
    rows = tuple(
        (
            terms.attack_name(attack.name),
            terms.figure_text(attack.rate.protection, attack.rate.interval, 0),
            terms.figure_text(attack.auc, attack.auc_interval, 2),
            terms.share_text(attack.tpr_at_1pct_fpr, attack.tpr_at_1pct_fpr_interval),
            terms.share_text(attack.tpr_at_01pct_fpr, attack.tpr_at_01pct_fpr_interval),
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


def groups_table(groups: tuple[Group, ...]) -> TextTable:
    return TextTable(
        (_("Group"), _("Members"), _("Recognised")),
        tuple((terms.group_name(g), number(g.members), terms.exposed_text(g)) for g in groups),
    )


def leaking_columns_table(columns: tuple[LeakingColumn, ...]) -> TextTable:
    return TextTable(
        (_("Column"), _("How it leaks"), _("Protection")),
        tuple(
            (c.column, terms.channel(c), terms.figure_text(c.rate.protection, c.rate.interval, 0))
            for c in columns
        ),
    )


def roles_table(columns: tuple[Column, ...]) -> TextTable:
    return TextTable(
        (_("Column"), _("Role"), _("Why")),
        tuple((c.name, role_name(c.role), reason_name(c.reason)) for c in columns),
    )


def roles_summary(columns: tuple[Column, ...]) -> TextTable:
    """As ``roles_table``, with one row for all the columns that share a role and a reason."""
    names: dict[tuple[str, str], list[str]] = {}
    for column in columns:
        names.setdefault((role_name(column.role), reason_name(column.reason)), []).append(
            column.name
        )
    rows = tuple((*key, ", ".join(found)) for key, found in names.items())
    return TextTable((_("Role"), _("Why"), _("Columns")), rows)
