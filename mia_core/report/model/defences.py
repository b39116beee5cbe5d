"""Defences in words: what each does, what it does not stop, and what it was measured to buy."""

from collections.abc import Iterable, Mapping

from mia_core.base.i18n import _, number, percent, short_number
from mia_core.defences.dedupe.remove import Account
from mia_core.defences.settings import SETTINGS
from mia_core.evidence.auc import Rate
from mia_core.models.result import DefenceTrial, Fit, Standing
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import Statement, TextTable
from mia_core.report.common.terms import figure_text
from mia_core.report.common.verdict import TONES, outcome_name
from mia_core.report.findings.wording import word_finding
from mia_core.report.model.text import error_text

_MOST_REMOVALS = 500


def layers() -> dict[str, tuple[str, str, str]]:
    """For each layer: its name, what it does, and what it does not stop."""
    return {
        "privacy": (
            _("Differential privacy"),
            _("Trains with noise, which bounds what any one text can change in the model."),
            _(
                "A fact that many texts repeat, or what the base model already knew. A large "
                "epsilon promises little."
            ),
        ),
        "regularisation": (
            _("Regularisation"),
            _("Keeps the model from fitting each record too closely."),
            _("Unusual records can stay exposed, and nothing is guaranteed."),
        ),
        "deduplication": (
            _("Deduplication"),
            _("Removes repeated records, which are the first to be recited."),
            _("A record that was seen once can still be recognised."),
        ),
        "filter": (
            _("Output filter"),
            _("Blocks replies that copy several words in a row from the training texts."),
            _(
                "Paraphrases, translations, short pieces and membership attacks. Each block also "
                "reveals that the text was in the data, so the index is sensitive."
            ),
        ),
        "monitoring": (
            _("Monitoring and rate limits"),
            _("Flags and slows the clients whose requests look like an extraction."),
            _("One well-aimed request, a patient attacker, or one who has many accounts."),
        ),
        "randomisation": (
            _("Output randomisation"),
            _("Blurs or rounds the probabilities that the model gives."),
            _(
                "An attacker who averages many slightly different queries, or who has the model "
                "itself. The measure here assumes one query a record."
            ),
        ),
        "documentation": (
            _("Documentation"),
            _("Lists in the report the defences tried, their settings and their effect."),
            _("It lowers no risk by itself."),
        ),
    }


def setting_names() -> dict[str, str]:
    return {
        "epsilon": _("Privacy budget (epsilon)"),
        "min_leaf": _("Fewest rows in a leaf"),
        "max_depth": _("Depth of the trees"),
        "weight_decay": _("Weight decay"),
        "dropout": _("Dropout"),
        "label_smoothing": _("Label smoothing"),
        "early_stopping": _("Early stopping (a tenth of the members is never fitted)"),
        "epochs": _("Epochs"),
        "dedupe": _("Deduplication"),
        "filter": _("Output filter (words)"),
        "noise": _("Noise on the answers"),
        "decimals": _("Decimals in the answers"),
    }


def settings_text(settings: Mapping[str, float]) -> str:
    names = setting_names()
    return " + ".join(
        names[name]
        if SETTINGS[name].least == SETTINGS[name].most
        else f"{names[name]} = {short_number(value)}"
        for name, value in settings.items()
    )


def layers_table(shown: Iterable[str]) -> TextTable:
    wanted = set(shown)
    return TextTable(
        (_("Defence"), _("What it does"), _("What it does not stop")),
        tuple(row for layer, row in layers().items() if layer in wanted),
    )


def layers_of(trials: Iterable[DefenceTrial]) -> set[str]:
    return {SETTINGS[name].layer for trial in trials for name in trial.settings}


def effect(trial: DefenceTrial, fit: Fit) -> Statement:
    text = _(
        "With this defence, protection goes from {before} to {after}. Verdict: {verdict}.",
        before=number(trial.before.rate.protection),
        after=number(trial.after.rate.protection),
        verdict=outcome_name(trial.after.verdict),
    )
    detail = _(
        "{settings}. {measure}: from {before} to {after}.",
        settings=_described(trial),
        measure=_usefulness_name(fit),
        before=_usefulness(trial.before, fit),
        after=_usefulness(trial.after, fit),
    )
    if trial.before.extracted is not None and trial.after.extracted is not None:
        detail += " " + _(
            "Members extracted: from {before} to {after}.",
            before=percent(trial.before.extracted, 1),
            after=percent(trial.after.extracted, 1),
        )
    reasons = [word_finding(reason).text for reason in trial.after.verdict_reasons[:2]]
    return Statement(TONES[trial.after.verdict], " ".join([text, *reasons]), detail)


def trials_reasons(trials: Iterable[DefenceTrial]) -> tuple[str, ...]:
    """Return why each trial did not pass, which its figures alone may not show."""
    return tuple(
        f"{_('Trial {number}', number=place)} – {word_finding(trial.after.verdict_reasons[0]).text}"
        for place, trial in enumerate(trials, start=1)
        if trial.after.verdict != "pass" and trial.after.verdict_reasons
    )


def trials_table(trials: tuple[DefenceTrial, ...], fit: Fit) -> TextTable:
    """A row without defence comes before the trials that it is the yardstick of."""
    rows, yardstick = [], None
    for place, trial in enumerate(trials, start=1):
        if trial.before != yardstick:
            yardstick = trial.before
            rows.append(_row(_("No defence"), yardstick, fit))
        rows.append(_row(f"{place}. {_described(trial)}", trial.after, fit))
    header = (
        _("Defence"),
        _("Verdict"),
        _("Strongest attack"),
        _("Protection"),
        _("Recognised at 1% false alarms"),
        _usefulness_name(fit),
        _("Members extracted"),
    )
    width = len(header) - all(trial.before.extracted is None for trial in trials)
    return TextTable(header[:width], tuple(row[:width] for row in rows))


def rates(trials: tuple[DefenceTrial, ...]) -> dict[str, Rate]:
    """From the bottom of a chart up. Numbers stand for the trials, as their names are long."""
    numbered = {_("Trial {number}", number=n): t.after.rate for n, t in enumerate(trials, start=1)}
    return dict(reversed({_("No defence"): trials[-1].before.rate, **numbered}.items()))


def removal_text(done: Account) -> str:
    if done.read_as == "table":
        return _(
            "Rows kept: {kept}. Removed: {exact} exact duplicates.",
            kept=done.kept,
            exact=done.exact,
        )
    return _(
        "Texts kept: {kept}. Removed: {exact} exact duplicates and {near} near ones.",
        kept=done.kept,
        exact=done.exact,
        near=done.near,
    )


def removals_table(done: Account) -> TextTable:
    """Return the near duplicates first, the least alike leading, as those may be worth keeping."""
    removed = sorted(done.removed, key=lambda each: each.similarity)
    rows = [
        (number(r.position), number(r.same_as), percent(r.similarity))
        for r in removed[:_MOST_REMOVALS]
    ]
    if more := len(removed) - len(rows):
        rows.append((_("{count} more[[: mia dedupe lists them all|]]", count=more), "", ""))
    place = _("Row") if done.read_as == "table" else _("Line")
    return TextTable((place, _("Duplicate of"), _("Similarity")), tuple(rows))


def trials_note() -> str:
    return _(
        "Each defence was judged by running the same attacks again, after a new training on the "
        "members if it needs one. If the model's recipe is unknown, the yardstick is then a new "
        "training too. The report's verdict is that of the model without them. Audit the model "
        "that you deploy, on a new holdout if you tried many settings."
    )


def _described(trial: DefenceTrial) -> str:
    text = settings_text(trial.settings)
    if trial.removed is not None:
        text = _("{settings} (records removed: {count})", settings=text, count=trial.removed)
    if trial.epsilon_spent is None or trial.delta is None:
        return text
    text = _(
        "{settings} (spent: {epsilon}, with delta {delta})",
        settings=text,
        epsilon=number(trial.epsilon_spent, 2),
        delta=f"{trial.delta:g}",
    )
    if trial.epsilon_lower_bound is None:
        return text
    bound = number(trial.epsilon_lower_bound, 2)
    return _("{settings}; the attacks show at least {bound}", settings=text, bound=bound)


def _row(name: str, standing: Standing, fit: Fit) -> tuple[str, ...]:
    shares = standing.tpr_at_1pct_fpr, standing.extracted
    recognised, extracted = ("–" if share is None else percent(share, 1) for share in shares)
    return (
        name,
        outcome_name(standing.verdict),
        attack_name(standing.attack),
        figure_text(standing.rate.protection, standing.rate.interval, 0),
        recognised,
        _usefulness(standing, fit),
        extracted,
    )


def _usefulness_name(fit: Fit) -> str:
    names = {
        "accuracy": _("Holdout accuracy"),
        "loss": _("Holdout loss"),
        "error": _("Mean error on the holdout"),
    }
    return names[fit.metric]


def _usefulness(standing: Standing, fit: Fit) -> str:
    value = standing.holdout_fit
    if fit.metric == "error":
        return error_text(value)
    return percent(value, 1) if fit.metric == "accuracy" else number(value, 3)
