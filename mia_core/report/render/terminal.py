"""A result as plain text, for the terminal."""

from collections.abc import Iterable

from mia_core.base.findings import Finding, about
from mia_core.base.i18n import _, number
from mia_core.models.result import ModelAudit
from mia_core.report.common.attacks import attacks_table
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import Audit, ncp_name
from mia_core.report.common.verdict import is_valid
from mia_core.report.compare.text import (
    comparison_criteria_table,
    comparison_usefulness_table,
    differences_table,
    ranking,
    release_findings,
    releases_table,
)
from mia_core.report.criteria.section import scorecard
from mia_core.report.document import facts
from mia_core.report.document.headlines import protection_headline
from mia_core.report.document.verdict import remedies, verdict_statement
from mia_core.report.findings.control import control_table
from mia_core.report.findings.wording import word_finding
from mia_core.report.model.defences import trials_table
from mia_core.report.model.text import baselines_table, extraction_table
from mia_core.report.release.appraisals import appraisals_table
from mia_core.report.release.coverage import coverage_table, is_plain
from mia_core.report.release.knowledge import knowledge_statement, knowledge_table
from mia_core.report.release.together import together_table
from mia_core.report.repair.text import options_table, repair_headline, search_note
from mia_core.report.rounds.text import rounds_facts
from mia_core.report.sweep import text
from mia_core.synthetic.comparison import Comparison
from mia_core.synthetic.result import ReleaseAudit
from mia_core.synthetic.search.repair_result import Repair
from mia_core.synthetic.sweep_result import Sweep


def summarise(result: Audit) -> list[str]:
    """One string for each line of figures or paragraph; an empty one separates the parts."""
    headline, figures = verdict_statement(result), facts.figures(result)
    tables = [attacks_table(result.attacks)] if result.attacks else []
    if isinstance(result, ModelAudit):
        tables += [baselines_table(result.blind_baselines), extraction_table(result.extraction)]
        tables.append(trials_table(result.defences, result.fit))
    elif result.kind == "generator":
        figures = rounds_facts(result) | figures
        tables[:0] = filter(None, [scorecard(result)])
    else:
        headline = protection_headline(result, "normalised") or headline
        figures = _with_components(result, figures)
        tables[:0] = filter(None, [scorecard(result)])
        tables[:0] = [together_table(result)] if result.releases else []
        tables += [control_table(result.control)] if result.control else []
        tables.append(coverage_table([e for e in result.coverage or () if not is_plain(e)]))
    lines = [f"{headline.text} {headline.detail}", ""] if headline else []
    width = max(map(len, figures))
    lines += [f"{label:<{width}}  {value}" for label, value in figures.items()]
    lines += [line for table in tables if table.rows for line in ("", *as_lines(table))]
    if result.kind == "release" and result.by_knowledge is not None:
        table = knowledge_table(result.by_knowledge) if result.by_knowledge else None
        lines += ["", *_with_tables(knowledge_statement(result), [table])]
    if result.verdict:
        steps = [word_finding(reason).text for reason in result.verdict_reasons] + remedies(result)
        lines += ["", *(f"- {step}" for step in steps)]
    return lines + list_findings(f for f in result.findings if f not in result.verdict_reasons)


def _with_components(result: ReleaseAudit, figures: dict[str, str]) -> dict[str, str]:
    figures = {_("Components compared"): number(result.view.components), **figures}
    if result.mia and len(result.views) > 1 and not result.untested and is_valid(result):
        rates = (
            f"{ncp_name(v.ncp)}={number(v.mia.normalised.protection)}"
            for v in result.views
            if v.mia
        )
        figures[_("Normalised MIA by ncp")] = " | ".join(rates)
    return figures


def summarise_sweep(sweep: Sweep) -> list[str]:
    tables = [
        text.sweep_table(sweep),
        text.sweep_criteria_table(sweep),
        text.sweep_usefulness_table(sweep),
    ]
    if sweep.remedies:
        tables.append(text.remedies_table(sweep))
    if sweep.own_release:
        tables.append(appraisals_table("", {_("Your release"): sweep.own_release}))
    lines = _with_tables(text.recommendation(sweep), tables)
    return [*lines, "", text.method_notice(sweep.generator), *list_findings(sweep.findings)]


def summarise_comparison(comparison: Comparison) -> list[str]:
    makers = (
        releases_table,
        comparison_criteria_table,
        differences_table,
        comparison_usefulness_table,
    )
    lines = _with_tables(ranking(comparison), [make(comparison) for make in makers])
    found = release_findings(comparison)
    return lines + [line for s in found for line in ("", f"* {s.text} {s.detail}".rstrip())]


def summarise_repair(repair: Repair) -> list[str]:
    lines = _with_tables(repair_headline(repair), [options_table(repair)])
    made = about(repair.report.findings, "file_made") if repair.report else []
    return [*lines, "", search_note(), *list_findings([*made, *repair.findings])]


def _with_tables(lead: Statement, tables: Iterable[TextTable | None]) -> list[str]:
    return [
        f"{lead.text} {lead.detail}".strip(),
        *(line for t in tables if t for line in ("", *as_lines(t))),
    ]


def as_lines(table: TextTable) -> list[str]:
    rows = (table.header, *table.rows)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def list_findings(findings: Iterable[Finding]) -> list[str]:
    statements = map(word_finding, findings)
    return [line for s in statements for line in ("", f"* {s.text} {s.detail}".rstrip())]
