"""Sweeps and comparisons, in words and tables."""

from mia_core.base.i18n import _, number, percent
from mia_core.report.common.attacks import attack_name, figure_text, p_value_text, share_text
from mia_core.report.common.findings import word_finding
from mia_core.report.common.verdict import TONES, outcome_name
from mia_core.report.release.columns import TextTable
from mia_core.report.release.coverage import declarations, partial_figure
from mia_core.report.statement import Statement
from mia_core.synthetic.appraisal import Appraisal
from mia_core.synthetic.metrics.usefulness import Usefulness
from mia_core.synthetic.ranking import Comparison
from mia_core.synthetic.sweep.remedies import REMOVED_SHARE
from mia_core.synthetic.sweep.result import Band, Remedy, Sweep


def method_notice() -> str:
    return _(
        "These avatars follow the published method and are meant for exploration. They do not "
        "come from the vendor's engine, so audit the real release too."
    )


def usefulness_note() -> str:
    return _(
        "Usefulness is 100 when every column has the same distribution as among the members (one "
        "minus the mean Hellinger distance)."
    )


def recommendation(sweep: Sweep) -> Statement:
    advice, largest = sweep.recommendation, sweep.points[-1].k
    if advice.k is not None and advice.confirmation:
        return Statement(
            "good",
            _("Use k = {k}: it is the smallest value tried that meets your limits.", k=advice.k),
            _(
                "It passed on every repeat and again on a fresh seed, with a usefulness of "
                "{usefulness} out of 100.",
                usefulness=number(advice.confirmation.usefulness.score),
            ),
        )
    if advice.status == "not_judged":
        return Statement(
            "info",
            _("A quick sweep runs no attack, so it recommends no k."),
            _("Run the sweep with the attacks before you choose."),
        )
    helpful = [remedy_name(r) for r in sweep.remedies if r.appraisal.verdict == "pass"]
    if helpful:
        further = _("One more change did meet them: {remedy}.", remedy=helpful[0])
    else:
        further = _("None of the other remedies meets them alone.") if sweep.remedies else ""
    if advice.status == "none":
        return Statement("bad", _("No k up to {k} meets your limits.", k=largest), further)
    reasons = [f"{s.text} {s.detail}".strip() for s in map(word_finding, advice.reasons[:1])]
    text = _("No k up to {k} could be shown to meet your limits.", k=largest)
    return Statement("warning", text, " ".join([*reasons, further]).strip())


def remedy_name(remedy: Remedy) -> str:
    names = {
        "round": _("rounding {columns} to steps of one standard deviation", columns=remedy.columns),
        "drop": _("removing {columns} from the release", columns=remedy.columns),
        "remove": _(
            "removing the {share} of avatars that sit nearest to one member",
            share=percent(REMOVED_SHARE),
        ),
    }
    return f"k = {remedy.k}, {names[remedy.kind]}"


def sweep_table(sweep: Sweep) -> TextTable:
    def band(values: Band | None) -> str:
        return figure_text(values.mean, values.interval, 0) if values else "–"

    header = ("k", _("Verdict"), _("Strongest attack"), _("Normalised MIA"), _("Raw MIA"))
    return TextTable(
        (*header, "Hidden Rate", _("Local cloaking"), _("Usefulness")),
        tuple(
            (
                number(point.k),
                outcome_name(point.verdict) if point.verdict else "–",
                *map(band, (point.strongest_attack, point.normalised, point.raw)),
                *(
                    number(b.mean, 1)
                    for b in (point.hidden_rate, point.local_cloaking, point.usefulness)
                ),
            )
            for point in sweep.points
        ),
    )


def remedies_table(sweep: Sweep) -> TextTable:
    k = sweep.remedies[0].k
    unchanged = next(point.repeats[0] for point in sweep.points if point.k == k)
    rows = {_("k = {k}, unchanged", k=k): unchanged}
    return appraisals_table(
        _("Remedy"), rows | {remedy_name(r): r.appraisal for r in sweep.remedies}
    )


def releases_table(comparison: Comparison) -> TextTable:
    return appraisals_table(_("Release"), {e.name: e.appraisal for e in comparison.releases})


def appraisals_table(label: str, appraisals: dict[str, Appraisal]) -> TextTable:
    def row(name: str, appraisal: Appraisal) -> tuple[str, ...]:
        attack = appraisal.strongest
        rate = figure_text(attack.rate.protection, attack.rate.interval, 0) if attack else "–"
        normalised = number(appraisal.mia.normalised.protection) if appraisal.mia else "–"
        if appraisal.is_partial:
            rate, normalised = partial_figure(rate), "–"
        return (
            name,
            outcome_name(appraisal.verdict) if appraisal.verdict else "–",
            f"{rate} · {attack_name(attack.name)}" if attack else rate,
            share_text(appraisal.exposed, appraisal.exposed_interval),
            normalised,
            number(appraisal.usefulness.score, 1),
        )

    header = (label, _("Verdict"), _("Strongest attack"), _("Recognised at 1% false alarms"))
    return TextTable(
        (*header, _("Normalised MIA"), _("Usefulness")),
        tuple(row(*item) for item in appraisals.items()),
    )


def usefulness_table(label: str, measures: dict[str, Usefulness]) -> TextTable:
    def row(name: str, usefulness: Usefulness) -> tuple[str, ...]:
        change, spread, model = (
            usefulness.correlation_change,
            usefulness.spread_kept,
            usefulness.prediction,
        )
        worst = usefulness.columns[0]
        return (
            name,
            f"{worst.column} ({number(worst.hellinger, 2)})",
            "–" if change is None else number(change, 3),
            "–" if spread is None else percent(spread),
            number(model.from_release, 2) if model and model.from_release is not None else "–",
        )

    header = [
        label,
        _("Most altered column (Hellinger)"),
        _("Change in correlations"),
        _("Spread kept"),
    ]
    if model := next((m.prediction for m in measures.values() if m.prediction), None):
        header.append(
            _(
                "{metric} for {target} (members: {score})",
                metric="R²" if model.metric == "r2" else _("Balanced accuracy"),
                target=[model.target],
                score=number(model.from_members, 2),
            )
        )
    return TextTable(tuple(header), tuple(row(*item)[: len(header)] for item in measures.items()))


def sweep_usefulness_table(sweep: Sweep) -> TextTable:
    return usefulness_table("k", {number(p.k): p.repeats[0].usefulness for p in sweep.points})


def comparison_usefulness_table(comparison: Comparison) -> TextTable:
    return usefulness_table(
        _("Release"), {e.name: e.appraisal.usefulness for e in comparison.releases}
    )


def ranking(comparison: Comparison) -> Statement:
    first, second = comparison.releases[:2]
    outcome, lead = first.appraisal.verdict or "inconclusive", comparison.differences[0]
    texts = {
        "pass": _(
            "{name} is the safest, and no leak above your limits was found in it.",
            name=[first.name],
        ),
        "inconclusive": _("{name} ranks first, but its audit is inconclusive.", name=[first.name]),
        "fail": _(
            "{name} leaks the least, but every release fails your limits.", name=[first.name]
        ),
    }
    if lead.is_clear and lead.gap > 0:
        details = [_("Its lead over {name} is more than noise.", name=[second.name])]
    elif lead.is_clear:
        details = [_("It comes before {name} by its verdict alone.", name=[second.name])]
    else:
        details = [
            _(
                "Against the strongest attack, its gap with {name} could be noise.",
                name=[second.name],
            )
        ]
    if outcome == "inconclusive":
        reasons = map(word_finding, first.appraisal.verdict_reasons[:1])
        details += [f"{reason.text} {reason.detail}" for reason in reasons]
    if outcome == "pass":
        details += [word_finding(finding).text for finding in declarations(first.findings)]
    return Statement(TONES[outcome], texts[outcome], " ".join(details))


def differences_table(comparison: Comparison) -> TextTable:
    return TextTable(
        (_("Ranked higher"), _("Ranked lower"), _("Gap in protection"), _("More than noise?")),
        tuple(
            (
                pair.better,
                pair.worse,
                figure_text(pair.gap, pair.interval, 0),
                f"{_('Yes') if pair.is_clear else _('No')} ({p_value_text(pair.p_value)})",
            )
            for pair in comparison.differences
        ),
    )
