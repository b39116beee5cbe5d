"""What was audited and with what result, as labelled text. Two reports can be compared by it."""

from dataclasses import asdict

from mia_core.base.context import ABOUT_GENERATOR, Context
from mia_core.base.i18n import _, number
from mia_core.evidence.attack import most_exposing, strongest
from mia_core.models.result import ModelAudit
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import TextTable
from mia_core.report.common.terms import (
    Audit,
    figure_text,
    ncp_name,
    p_value_text,
    part_name,
    role_name,
    share_text,
    variant_name,
)
from mia_core.report.common.verdict import (
    applied_limits,
    criteria_of,
    invalid_figure,
    is_valid,
    outcome_name,
)
from mia_core.report.criteria.text import excess_with_scope
from mia_core.report.document.verdict import reasons_in_words
from mia_core.report.findings.criteria import criterion_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.model.text import model_facts
from mia_core.report.release.companions import companion_metrics
from mia_core.report.release.coverage import partial_figure
from mia_core.report.rounds.text import rounds_facts
from mia_core.synthetic.metrics.view import VARIANTS
from mia_core.synthetic.result import ReleaseAudit
from mia_core.tables.table import Input


def context_labels(context: Context, *, has_generator: bool) -> dict[str, str]:
    labels = {
        "organisation": _("Organisation"),
        "author": _("Author"),
        "generator": _("Generator"),
        "vendor": _("Vendor of the generator"),
        "generator_settings": _("Settings of the generator"),
        "purpose": _("Purpose"),
        "sensitivity": _("Sensitivity of the data"),
        "recipients": _("Recipients"),
        "access": _("Open or restricted access"),
        "legal_basis": _("Legal basis"),
        "register": _("Reference in the record of processing"),
        "impact_assessment": _("Reference of the impact assessment"),
        "review_date": _("Review date"),
        "limits_reason": _("Reason for any limit that was changed"),
        "conditions": _("Conditions of the decision"),
    }
    unused = () if has_generator else ABOUT_GENERATOR
    return {k: label for k, label in labels.items() if k not in unused or getattr(context, k)}


def context_table(result: Audit) -> TextTable:
    """Return the fields that were filled in."""
    given = asdict(result.context)
    labels = context_labels(result.context, has_generator=result.kind != "model")
    return TextTable((), tuple((label, given[key]) for key, label in labels.items() if given[key]))


def inputs_table(result: Audit) -> TextTable:
    """Return the table of files. Linked tables have a line each, under that of the whole."""

    def line(label: str, about: Input) -> tuple[str, ...]:
        file = " · ".join(filter(None, [about.name, about.sheet])) or _("In memory")
        size = number(about.rows)
        if about.people:
            size = _("{rows} ({people} people)", rows=about.rows, people=about.people)
        return label, file, size, about.sha256

    lines = []
    for part, about in ((part, about) for part, about in result.inputs.items() if about):
        is_cohort = result.kind == "generator" and part == "members"
        lines.append(line(_("Cohort") if is_cohort else part_name(part), about))
        lines += [line(f"{part_name(part)} · {name}", each) for name, each in about.tables.items()]
    others = result.releases[1:] if result.kind == "release" else ()
    lines += [line(_("Also released {number}", number=n), e.input) for n, e in enumerate(others, 1)]
    return TextTable((_("Table"), _("File"), _("Rows"), "SHA-256"), tuple(lines))


def settings(result: Audit) -> dict[str, str]:
    common = {
        _("Date"): result.date,
        _("Version of the tool"): result.version,
        _("Seed"): str(result.parameters.seed),
    }
    if isinstance(result, ModelAudit):
        return model_facts(result.model) | common
    aims = {
        _("Sensitive columns"): result.parameters.sensitive,
        _("Columns of one party"): result.parameters.party,
    }
    own = (
        rounds_facts(result)
        if result.kind == "generator"
        else {"ncp": ncp_name(result.parameters.ncp)}
    )
    return common | {
        **own,
        _("Columns known to the attacker"): ", ".join(result.parameters.known) or _("all"),
        **{label: ", ".join(names) for label, names in aims.items() if names},
    }


def figures(result: Audit) -> dict[str, str]:
    tested = str if is_valid(result) else invalid_figure
    found = {_("Verdict"): outcome_name(result.verdict) if result.verdict else "–"}
    if isinstance(result, ReleaseAudit) and (mia := result.mia):
        found |= {
            variant_name(v): tested(figure_text(mia[v].protection, mia[v].interval, 1))
            for v in VARIANTS
        }
    found |= {label: tested(text) for label, text in attack_figures(result).items()}
    if not isinstance(result, ReleaseAudit):
        return found
    found |= companions(result)
    rates = (
        *map(variant_name, VARIANTS),
        _("Protection against the strongest attack"),
        "Hidden Rate",
    )
    return {
        label: partial_figure(text) if result.untested and label in rates else text
        for label, text in found.items()
    }


def attack_figures(result: Audit) -> dict[str, str]:
    if not result.attacks or result.p_value is None:
        return {}
    worst, exposing = strongest(result.attacks), most_exposing(result.attacks)
    rate = figure_text(worst.rate.protection, worst.rate.interval, 1)
    share = share_text(exposing.tpr_at_1pct_fpr, exposing.tpr_at_1pct_fpr_interval)
    return {
        _("Protection against the strongest attack"): f"{rate} · {attack_name(worst.name)}",
        _("Recognised at 1% false alarms"): share,
        _("Significance over all attacks"): p_value_text(result.p_value),
    }


def companions(result: ReleaseAudit) -> dict[str, str]:
    view, found = result.view, {}
    if view.hidden_rate is not None:
        found["Hidden Rate"] = number(view.hidden_rate, 1)
    for metric in companion_metrics(view):
        if metric.value is not None:
            text = _beside_holdout(metric.value, metric.holdout, metric.digits)
            found[metric.name] = f"{text} · {metric.advice}" if metric.is_missed else text
    found[_("Members copied verbatim")] = _beside_holdout(
        result.copies.members, result.copies.holdout, 0
    )
    if result.usefulness:
        found[_("Usefulness")] = number(result.usefulness.overall, 1)
    return found


def as_table(facts: dict[str, str]) -> TextTable:
    return TextTable((), tuple(facts.items()))


def changes(before: Audit, after: Audit, names: tuple[str, str]) -> TextTable:
    """Return one row for each fact that differs. ``names`` are those of the two files."""
    old, new = _everything(before), _everything(after)
    rows = ((key[0], old.get(key, "–"), new.get(key, "–")) for key in old | new)
    return TextTable(
        (_("What changed"), _("First: {file}", file=names[0]), _("Second: {file}", file=names[1])),
        tuple(row for row in rows if row[1] != row[2]),
    )


def _everything(result: Audit) -> dict[tuple[str, str], str]:
    """Return every fact, keyed by its label and by what tells equal labels apart."""
    labelled = (
        figures(result) | settings(result) | {row[0]: row[1] for row in context_table(result).rows}
    )
    why = "\n".join(reasons_in_words(result)) or "–"
    # The verdict comes first, and then what it rests on.
    facts = {(_("Verdict"), ""): "", (_("Why this verdict"), ""): why}
    facts |= {(label, ""): value for label, value in labelled.items()}
    facts |= {
        (criterion_name(name), ""): f"{outcome_name(found.verdict)} · {excess_with_scope(found)}"
        for name, found in criteria_of(result) or ()
        if found
    }
    facts |= {(row[0], ""): " · ".join(row[1:]) for row in inputs_table(result).rows}
    limits = applied_limits(result)
    facts |= {(_("Your limits"), str(place)): text for place, text in enumerate(limits)}
    facts |= {(column.name, "role"): role_name(column.role) for column in result.columns}
    texts = (word_finding(finding).text for finding in result.findings)
    return facts | {(_("Finding"), text): text for text in texts}


def _beside_holdout(value: float, holdout: float | None, digits: int) -> str:
    if holdout is None:
        return number(value, digits)
    return _(
        "{value} (holdout: {holdout})", value=number(value, digits), holdout=number(holdout, digits)
    )
