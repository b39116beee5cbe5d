"""In words: what the audit of a model noticed."""

from mia_core.base.i18n import _, later, number, percent
from mia_core.report.common.blocks import Statement, Values
from mia_core.report.common.terms import part_name
from mia_core.report.common.words import Words


def baseline_name(method: str) -> str:
    names = {
        "words": _("The words of the texts alone"),
        "values": _("The values of the rows alone"),
        "reference": _("A model that saw neither set"),
    }
    return names[method]


def extraction_name(method: str) -> str:
    return _("Completing a beginning") if method == "extraction" else _("Free writing")


def sets_unchecked(values: Values) -> Statement:
    text = (
        _("Only the mix of classes could be compared between the two sets.")
        if values.get("but_classes")
        else _(
            "Losses alone cannot show whether the two sets are alike, so no blind baseline was run."
        )
    )
    return Statement(
        "warning",
        text,
        _("The verdict assumes that both were drawn at random from the same source."),
    )


def _counts(values: Values) -> str:
    return _(
        "Texts that came out word for word ({method}): {members} of {members_tested} members, "
        "against {holdout} of {holdout_tested} in the holdout.",
        **{**values, "method": extraction_name(values["method"])},
    )


def texts_extracted(values: Values) -> Statement:
    return Statement("bad", _counts(values))


def extraction_unconfirmed(values: Values) -> Statement:
    return Statement(
        "warning",
        _counts(values),
        _(
            "That is too few to rule out chance. Read the extracted texts: if one is personal, "
            "treat the model as leaking."
        ),
    )


def rows_grouped(values: Values) -> Statement:
    counts = {**values, "table": part_name(values["table"]), "column": [values["column"]]}
    if values["column"]:
        text = _(
            "{table}: the {rows} rows count as {records} people, according to column {column}.",
            **counts,
        )
        return Statement("info", text, _("A person's score is the mean over their rows."))
    text = _("{table}: the {rows} rows count as {records} records, as some are equal.", **counts)
    return Statement("info", text, _("Copies are trained on, but are one piece of evidence."))


members_fit_worse = Words(
    "bad",
    later("The model does worse on the members than on the holdout, which training cannot cause."),
    later(
        "Check that the two sets are not swapped and come from the same source, and that the "
        "scores are losses (lower is better), not probabilities."
    ),
)
uncalibrated = Words(
    "warning",
    later("No calibrated attack was run, and the loss alone misses many leaks."),
    later("Add a reference model or shadow models before relying on a good result."),
)
leak_uncalibrated = Words(
    "warning",
    later("The loss shows a leak, and calibrated attacks usually find a much larger one."),
    later("Add a reference model or shadow models before relying on a good result."),
)
loss_may_be_probability = Words(
    "warning",
    later("The losses lie between 0 and 1, and behave as a probability would."),
    later(
        "If they are a probability, say of which class: name the column as in “p_1”, beside "
        "“label”. If they are a loss, give the cross-entropy instead."
    ),
)
reference_identical = Words(
    "warning",
    later("The reference gives the very same losses as the model, so its attack was not run."),
    later("The reference must be a model that never saw the members."),
)
shadows_identical = Words(
    "warning",
    later("The shadow models give the very same losses as the model, so they were not used."),
    later("Each must be trained anew, on its own random part of the records."),
)
shadows_offline = Words(
    "info",
    later("LiRA and RMIA ran offline: they use only the shadow models that did not see a record."),
    later(
        "Offline RMIA fixes its coefficient at 1, where its authors tune it, so it may be "
        "weaker. The stronger form of both needs shadows trained on random halves of both "
        "sets together."
    ),
)
compared_per_byte = Words(
    "info", later("The two models cut texts differently, so their losses were compared per byte.")
)
texts_windowed = Words(
    "info",
    later(
        "Texts longer than {tokens} tokens ({texts}) were scored whole, in consecutive windows. "
        "None was cut."
    ),
)
blank_texts = Words("info", later("{table}: blank texts were skipped ({texts})."))
repeated_texts = Words(
    "info", later("{table}: a text that is repeated counts once (repeats: {texts}).")
)
columns_unused = Words(
    "info",
    later("These columns were not used: {columns}."),
    later(
        "The optional ones are named like “reference_loss”, “shadow_1_loss”, “shadow_1_in”, "
        "“label” and “group”."
    ),
)
levels_grouped = Words(
    "info", later("In {columns}, the model tells apart only the {levels} commonest categories.")
)
noise_seeded = Words(
    "warning",
    later(
        "The noise of the private training follows from a chosen seed. Whoever guesses it can "
        "subtract the noise, which voids the guarantee."
    ),
    later("For a model that will be shared, train without [[--seed|a chosen seed]]."),
)
privacy_per_copy = Words(
    "warning",
    later("Some texts are repeats ({texts}), and the guarantee covers only one copy."),
    later("Remove them first [[with mia dedupe|on the Defences page]]."),
)
sets_mirrored = Words(
    "bad",
    later("Many holdout records are near copies of members, which would hide a leak."),
    later("Use a holdout of other records, not another export or version of the same ones."),
)
calibration_useless = Words(
    "warning",
    later("The loss shows a leak, and the calibrated attacks do no better, as they should."),
    later("Check that the reference never saw the members, and that shadows imitate the model."),
)
model_unlike_shadows = Words(
    "warning",
    later("The model fits its members much worse than its own clones fit theirs."),
    later(
        "Check that it was trained on these members, with the columns in the same order, and "
        "with them and the target prepared the same way."
    ),
)
holdout_fitted = Words(
    "warning",
    later("The model fits the holdout as if it had been trained on it, which would hide a leak."),
    later(
        "Use a holdout that was set aside before the training. If it was, give all the "
        "training rows as the members."
    ),
)
reference_constant = Words(
    "warning", later("The reference's loss never varies, so its attack was not run.")
)
prompts_empty = Words(
    "warning",
    later("Some requests have an empty or missing prompt ({requests})."),
    later("They count as the same prompt, repeated. If the log only lost them, ignore that flag."),
)
target_as_classes = Words(
    "warning",
    later("The whole numbers of column {column} were taken for {classes} classes."),
    later("For a regression, give it the role “numeric”."),
)
conversations_scored = Words(
    "info",
    later("The conversations were written with the model's chat template."),
    later(
        "The attacks score the assistant's replies, but for those that are named for the prompts."
    ),
)
template_unused = Words(
    "warning",
    later("The model has a chat template, and these texts were scored without it."),
    later("If it was trained on conversations, give them as “messages”, or a leak may be missed."),
)
blind_separates = Words(
    "bad",
    later("The two sets can be told apart without the model ({method}: AUC {auc})."),
    later(
        "They differ in topic, period or layout, which can pass for a leak or hide one. Draw both "
        "at random from the same source, and check that any reference model saw neither."
    ),
    method=lambda values: baseline_name(values["method"]),
    auc=lambda values: number(values["auc"], 2),
)
members_set_aside = Words(
    "warning",
    later("To stop early, the model set aside {share} of the members, and never fitted them."),
    later("The others are more exposed than these figures show."),
    share=lambda values: percent(values["share"]),
)
