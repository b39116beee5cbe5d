"""Each attacker's story, what came of it, and how it was measured."""

from collections.abc import Sequence
from dataclasses import dataclass

from mia_core.base.i18n import _, number, percent
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import p_value_text
from mia_core.report.common.verdict import TONES, outcome_name
from mia_core.report.findings.criteria import criterion_name, excess_text, success_sentence
from mia_core.synthetic.criteria.result import Criteria, Criterion, Tried

# From here, a rate of right guesses would worry a reader.
_HIGH_RATE = 0.2
_MOST_SENSITIVE_SHOWN = 3


@dataclass(frozen=True)
class Story:
    question: str
    attacker: str
    example: str


def story(name: str) -> Story:
    return {
        "singling_out": Story(
            _("Can one person be picked out?"),
            _(
                "The attacker reads the release, and writes a description that fits one real "
                "person and nobody else."
            ),
            _(
                "Fictional example: the release shows a woman of 94 who weighs 41.3 kg. One "
                "patient of the hospital fits that, so the description points to her."
            ),
        ),
        "linkability": Story(
            _("Can two files on a person be joined?"),
            _(
                "Two parties each hold half of a person's columns, and use the release to find "
                "out that the halves belong together."
            ),
            _(
                "Fictional example: an employer knows a man's age and postcode, and a laboratory "
                "holds nameless blood results. One synthetic row is close to both, and joins them."
            ),
        ),
        "inference": Story(
            _("Can a hidden value be learnt?"),
            _(
                "The attacker knows the rest of a person's row, and guesses one value from the "
                "release."
            ),
            _(
                "Fictional example: a neighbour looks up the synthetic row most like the woman "
                "next door, reads its diagnosis, and is right."
            ),
        ),
    }[name]


def criteria_headline(criteria: Criteria) -> Statement:
    def named(*verdicts: str | None) -> str:
        return ", ".join(criterion_name(n) for n, c in criteria if (c and c.verdict) in verdicts)

    if failed := named("fail"):
        return Statement("bad", _("Over your limit: {criteria}.", criteria=failed), excess_note())
    if any(found and found.doubt == "invalid" for _name, found in criteria):
        return Statement("warning", _("The test is not valid, so it settles no criterion."))
    if unsettled := named("inconclusive", None):
        text = _("No criterion fails, but not all are settled: {criteria}.", criteria=unsettled)
        return Statement("warning", text, excess_note())
    text = _("Singling out, linkability and inference all stay within your limit.")
    return Statement("good", text, excess_note())


def excess_note() -> str:
    return _(
        "Each attack is tried on members and on outsiders alike. What works as well on outsiders "
        "is knowledge of the population, and not a leak: only the gap, called the excess, is "
        "judged."
    )


def status(found: Criterion | None) -> str:
    return outcome_name(found.verdict) if found else _("Not tested")


def outcome(name: str, found: Criterion | None, sensitive: Sequence[str] = ()) -> Statement:
    if found is None:
        return Statement("warning", status(found), too_few_columns())
    text = _(
        "{verdict}: an excess of {excess} in 100.", verdict=status(found), excess=excess_text(found)
    )
    if found.rare:
        text = _(
            "{verdict}: an excess of {excess} in 100, among people with a rare value.",
            verdict=status(found),
            excess=excess_text(found),
        )
    said = [success_sentence(name, vars(each)) for each in attempts_shown(found, sensitive)]
    return Statement(TONES[found.verdict], text, " ".join([*said, doubt(found)]).strip())


def attempts_shown(found: Criterion, sensitive: Sequence[str] = ()) -> list[Tried]:
    """Return the attempts to print: the best on everyone, then those on ``sensitive`` columns.

    One on people with a rare value comes last, if it decides.
    """
    best = [*filter(None, [found.overall])]
    unshown = {(name,) for name in sensitive} - {tried.columns for tried in best}
    named = [tried for tried in found.details if not tried.rare and tried.columns in unshown]
    return [*best, *named[:_MOST_SENSITIVE_SHOWN], *[found] * found.rare]


def excess_with_scope(tried: Tried) -> str:
    return _with_scope(excess_text(tried), tried)


def labelled_attempts(criteria: Criteria) -> dict[str, Criterion]:
    """Return the attempt that decides each criterion, under a label that says whom it is about."""
    return {_with_scope(criterion_name(name), found): found for name, found in criteria if found}


def _with_scope(label: str, tried: Tried) -> str:
    return _("{label} (rare values only)", label=label) if tried.rare else label


def why_acceptable(inference: Criterion | None, sensitive: Sequence[str] = ()) -> str:
    """Return why a high rate of right guesses is no leak, if there is such a rate."""
    shown = (
        attempts_shown(inference, sensitive) if inference and inference.verdict != "fail" else []
    )
    tried = max(shown, key=lambda each: each.members, default=None)
    if tried is None or tried.members < _HIGH_RATE or tried.excess > tried.members / 2:
        return ""
    return _(
        "Guessing {column} for {members} of the members can be acceptable, because it is "
        "also guessed for {holdout} of the outsiders, who were never in the data. That "
        "much follows from what the population is like: only the gap is in question.",
        column=tried.columns,
        members=percent(tried.members),
        holdout=percent(tried.holdout),
    )


def too_few_columns() -> str:
    return _("The columns that the attacker holds leave nothing to try.")


def doubt(found: Criterion) -> str:
    return {
        None: "",
        "invalid": _("The test is not valid, so do not rely on these figures."),
        "margin": _("The margin of error reaches past your limit. More people would narrow it."),
        "rare_values": _("Too few people have a rare value to be sure that it cannot be learnt."),
        "incomplete": _("The audit found a problem with the files, which bars a pass here too."),
        "real_rows": _(
            "The rows are the members' own, so it clears nothing that outsiders fall in the same "
            "classes."
        ),
        "recognised": _(
            "A criterion whose excess is within your limit is still left open here, because "
            "an average cannot clear a release that gives members away."
        ),
    }[found.doubt]


def method(name: str, found: Criterion) -> str:
    if name == "singling_out":
        return _(
            "The budget is {conditions} conditions at most: for each released row, five regions "
            "around it, its three rarest values and their pairs. A condition succeeds when it fits "
            "one person among members and holdout together.",
            **found.settings,
        )
    if name == "linkability":
        return _(
            "Each party looks up 1, 5 or 10 released rows, and the halves are joined when a row is "
            "on both lists. In the best attempt, one party holds {columns}.",
            columns=found.columns,
        )
    return _(
        "A value is guessed from the nearest released row and, for {models} columns, by trees "
        "trained on {training_rows} released rows. A quantity is right within {tolerance} "
        "percentiles, and a category only if it is exact.",
        **found.settings,
    )


def figures_table(criteria: Criteria) -> TextTable:
    header = (_("Criterion"), *_rate_headers(), _("Attempts"), _("Significance"))
    return TextTable(
        (*header, _("Anonymeter's risk")),
        tuple(
            (
                label,
                *_rates(found),
                number(found.attempts),
                p_value_text(found.p_value),
                number(found.risk, 2),
            )
            for label, found in labelled_attempts(criteria).items()
        ),
    )


def figures_note() -> str:
    return _(
        "Each line is the best attempt. Its 95% interval and its p-value allow for all the others. "
        "Anonymeter's risk is the excess as a share of the outsiders on whom the attack fails."
    )


def guesses(found: Criterion, *, rare: bool) -> dict[str, Tried]:
    return {each.columns[0]: each for each in found.details if each.rare == rare}


def guesses_table(columns: dict[str, Tried], most: int | None = None) -> TextTable:
    methods = {"nearest_row": _("Nearest row"), "model": _("Trees")}
    return TextTable(
        (_("Column"), _("Best method"), *_rate_headers()),
        tuple(
            (name, methods.get(each.method, each.method), *_rates(each))
            for name, each in list(columns.items())[:most]
        ),
    )


def rare_note() -> str:
    return _(
        "A level is rare when at most one person in ten has it, and a quantity in its lowest and "
        "highest 5%. It takes 10 such members and 10 such outsiders to be tested."
    )


def _rate_headers() -> tuple[str, ...]:
    return _("Members"), _("Outsiders"), _("Excess")


def _rates(found: Tried) -> tuple[str, ...]:
    return percent(found.members, 1), percent(found.holdout, 1), excess_text(found)
