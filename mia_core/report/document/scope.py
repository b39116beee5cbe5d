"""What a verdict covers, and what it does not: the table on a report's first page."""

from collections.abc import Iterator

from mia_core.base.findings import about
from mia_core.base.i18n import _, short_number
from mia_core.base.policy import Policy
from mia_core.models.result import ModelAudit
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import Audit, TableAudit
from mia_core.report.criteria.section import risk_verdicts
from mia_core.report.findings.criteria import criterion_name
from mia_core.report.findings.wording import word_finding, word_topic
from mia_core.report.model.text import not_run
from mia_core.report.release import coverage
from mia_core.report.release.usefulness import usefulness_sentence
from mia_core.synthetic.criteria.result import Criteria
from mia_core.tables.table import Column


def demo_notice(result: Audit) -> Statement | None:
    texts = {
        "fictional": _("This is a demo: every record is fictional."),
        "public": _("This is a demo on public research data. It audits no real release."),
    }
    return Statement("warning", texts[result.demo]) if result.demo else None


def scope_table(result: Audit) -> TextTable:
    rows = _of_model(result) if isinstance(result, ModelAudit) else _of_release(result)
    return TextTable((), tuple(row for row in rows.items() if row[1]))


def _of_release(result: TableAudit) -> dict[str, str]:
    known = result.parameters.known
    members = result.inputs["members"]
    holdout = result.inputs.get("holdout")
    if not result.attacks:
        attacker = _("None was played: that takes a holdout, and columns that can be compared.")
        if result.verdict is None:
            attacker = _("None was played, as this audit was a quick one.")
    elif known:
        attacker = _("Holds the release, and knows only {columns} of a person.", columns=known)
    else:
        attacker = _("Holds the release, and knows every column of a person.")
    declared = [word_finding(finding).text for finding in about(result.findings, "declarations")]
    rows = {
        _("Risks"): _risks(result),
        _("Attacker"): attacker,
        _("Columns"): _columns(result),
        _("Unit"): _unit(result),
        _("People"): _rows(result, members.size if members else 0, holdout.size if holdout else 0),
        _("Your limits"): _limits(result.parameters.policy),
        _("Declarations"): " ".join(declared),
        _("Not tested"): " ".join(_not_tested(result)),
    }
    if result.criteria:
        rows[_("Your limits")] = _limits(result.parameters.policy, with_excess=True)
        inference = result.criteria.inference
        tried = [each.columns[0] for each in inference.details] if inference else []
        # A person's summary of a column has the column's name in brackets.
        if guessed := [
            name
            for name in result.parameters.sensitive
            if any(name == t or f"({name})" in t for t in tried)
        ]:
            rows[_("Attacker")] += " " + _(
                "Tries to guess {columns}, among others.", columns=guessed
            )
    if result.usefulness:
        rows[_("Usefulness")] = usefulness_sentence(result.usefulness)
    return rows


def _of_model(result: ModelAudit) -> dict[str, str]:
    return {
        _("Attacker"): _("Holds a whole record, and sees how the model responds to it."),
        **({_("Columns"): _model_columns(result.columns)} if result.columns else {}),
        _("Unit"): _("One record. A person with several records was not tested as a whole."),
        _("Rows"): _rows(result, result.records("members"), result.records("holdout")),
        _("Your limits"): _limits(result.parameters.policy),
        _("Not tested"): " ".join(not_run(result)),
    }


def _risks(result: TableAudit) -> str:
    verdicts = risk_verdicts(result).items()
    return " · ".join(_("{step}: {standing}", step=r, standing=v) for r, v in verdicts)


def _not_tested(result: TableAudit) -> Iterator[str]:
    if not result.attacks:
        yield _("Whether an attack can tell members from outsiders.")
    criteria = result.criteria or Criteria(None, None, None)
    if names := [criterion_name(name) for name, found in criteria if found is None]:
        yield ", ".join(names) + "."
    for finding in result.findings:
        if finding.code == "aims_not_compared" and result.criteria:
            yield _("Guessing or linking {columns}, which could not be compared.", **finding.values)
    if result.kind == "release" and result.releases:
        yield _("Linking these releases with outside data, or with any further release.")
    else:
        yield _("Linking the release with outside data, or with other releases of the same people.")
    if result.kind == "generator":
        yield _("Attacks that read the generator's inner state, or know its random seed.")
    else:
        yield _("Attacks that use the generator itself, its settings or its random seed.")


def _model_columns(columns: tuple[Column, ...]) -> str:
    unused = [column.name for column in columns if column.role == "ignored"]
    text = _("Used: {used} of {count}.", used=len(columns) - len(unused), count=len(columns))
    return f"{text} {_('Left out: {columns}.', columns=unused)}" if unused else text


def _columns(result: TableAudit) -> str:
    if result.coverage is None:
        return _("This report is from before each released column was checked.")
    names = [entry.column for entry in result.coverage if entry.state == "untested"]
    untested = _("Untested: {columns}.", columns=names) if names else ""
    return f"{coverage.coverage_sentence(result.coverage)} {untested}".strip()


def _unit(result: TableAudit) -> str:
    if audited := [f for f in result.findings if f.code == "people_audited"]:
        return word_finding(audited[0]).text
    if repeated := [f for f in result.findings if f.code == "repeated_people"]:
        return f"{_('One row, and not one person.')} {word_finding(repeated[0]).text}"
    return _("One row, taken to be one person.")


def _rows(result: Audit, members: int, holdout: int) -> str:
    if result.kind == "generator":
        sampled = [said.text for said in word_topic(result.findings, "sampling")]
        text = _("{people} people, each in turn a member and an outsider.", people=members)
        return " ".join([text, *sampled])
    if not holdout:
        return _("{members} members, and no holdout.", members=members)
    text = _("{members} members, and {holdout} in the holdout.", members=members, holdout=holdout)
    samples = [*about(result.findings, "sampling")]
    samples = samples or [f for f in result.findings if f.code == "criteria_sampled"]
    sampling = " ".join(word_finding(sample).text for sample in samples)
    return f"{text} {sampling or _('None was left out by sampling.')}"


def _limits(policy: Policy, *, with_excess: bool = False) -> str:
    text = _(
        "Protection of at least {min_protection}; at most {max_exposed}% recognised and "
        "{max_copies}% copied.",
        **{name: short_number(limit) for name, limit in vars(policy).items()},
    )
    if with_excess:
        text += " " + _(
            "For the three criteria, an excess of at most {limit} in 100.",
            limit=short_number(policy.max_excess),
        )
    looser = _("They are looser than the defaults.") if policy.is_loosened else ""
    return " ".join(filter(None, [text, looser, _("No law sets them.")]))
