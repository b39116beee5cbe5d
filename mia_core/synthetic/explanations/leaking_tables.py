"""Which of several linked tables a failing release leaks through."""

from collections.abc import Iterator

from mia_core.base import significance
from mia_core.base.findings import about
from mia_core.evidence.p_values import by_side, overall_p_value
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.histories.fingerprints import fingerprint_scores
from mia_core.synthetic.judge import Judgement
from mia_core.tables.reading.linked import qualified


def leaking_tables(
    assessment: Assessment, judgement: Judgement, known: tuple[str, ...]
) -> list[str]:
    """Return the tables that leak on their own, or that hold a column which the verdict names."""
    study = assessment.study
    names = list(
        dict.fromkeys([*study.inputs["members"].tables, *study.inputs["synthetic"].tables])
    )
    columns = [each.column for each in assessment.disclosures.found if each.column]
    for reason in judgement.verdict.reasons:
        if not about([reason], "groups"):
            columns += [*reason.values.get("columns", ()), reason.values.get("column") or ""]
    found = {name for name in names if any(c.startswith(qualified(name, "")) for c in columns)}
    if copied := assessment.copied_rows:
        found |= set(copied.tables_copied())
    if assessment.has_outsiders and (game := assessment.game(known)):
        found |= set(_recognising(assessment, game))
    return [name for name in names if name in found]


def _recognising(assessment: Assessment, game: MembershipGame) -> Iterator[str]:
    tables = assessment.population.linked_rows
    for rows in tables:
        own = [a.name for a in game.attacks if a.name.partition(":")[2] == rows.table.name]
        scored = [game.scores_of(name) for name in own]
        sides = [by_side(scores, game.is_member, game.households, at) for at, scores in scored]
        if (intervals := fingerprint_scores([rows])) is not None:
            sides.append(by_side(intervals, game.is_member, game.households))
        if sides and len(tables) * overall_p_value(sides, extreme=True) < significance.GROUPS:
            yield rows.table.name
