"""In words: the reasons for a verdict."""

import math

from mia_core.base.findings import Finding
from mia_core.base.i18n import _, later, number, percent, short_number
from mia_core.report.common.attacks import attack_name
from mia_core.report.common.blocks import Statement, Tone, Values
from mia_core.report.common.exposure import group_name, group_of
from mia_core.report.common.margins import margin_sentence, way_out
from mia_core.report.common.terms import p_value_text
from mia_core.report.common.verdict import attacker_sentence
from mia_core.report.common.words import Words
from mia_core.report.findings.wording import word_finding


def members_unmistaken(values: Values) -> Statement:
    text = _("Members recognised beyond doubt: at least {members}.", members=values["members"])
    proof = _(
        "One attack ({attack}) suspects {leading} members more than any of the {outsiders} "
        "outsiders. Chance alone would give at most {chance}.",
        attack=attack_name(values["attack"]),
        leading=values["leading"],
        outsiders=values["outsiders"],
        chance=values["leading"] - values["members"],
    )
    return Statement("bad", f"{text} {proof}")


def intervals_too_wide(values: Values) -> Statement:
    if values.get("rows_needed", 0) is None and "people" not in values:
        values = {**values, "at_limit": True}
    text = _("The margin of error is too wide to be sure.")
    return Statement("warning", f"{margin_sentence(values)} {text}".strip(), way_out(values))


def sample_too_small(values: Values) -> Statement:
    return intervals_too_wide({"sample": values.get("rows"), **values})


def leak_unconfirmed(values: Values) -> Statement:
    figure = margin_sentence(values) or _("An estimate breaks one of your limits.")
    text = _("Chance could explain it ({p}).", p=p_value_text(values["p_value"]))
    if values.get("limit_name") == "max_copies":
        text = _(
            "Common rows can recur by coincidence, and the attacks as a whole find nothing clear "
            "({p}).",
            p=p_value_text(values["p_value"]),
        )
    return Statement("warning", f"{figure} {text}", way_out(values))


def recognition_suspected(values: Values) -> Statement:
    text = _(
        "One attack ({attack}) suspects {leading} members more than any of the {outsiders} "
        "outsiders. Chance does that in less than one audit in a hundred.",
        **{**values, "attack": attack_name(values["attack"])},
    )
    return Statement("warning", text, way_out(values))


def near_copies_unconfirmed(values: Values) -> Statement:
    text = _(
        "The release seems to hold the rows of {members} members almost unchanged, but the holdout "
        "is too small beside the members to be sure.",
        members=values["members"],
    )
    return Statement("warning", text, way_out(values))


def partial_attacker(values: Values) -> Statement:
    return Statement(
        "warning",
        attacker_sentence(values["columns"]),
        _("Someone who knows more may do better than this audit shows."),
    )


def group_exposed(values: Values) -> Statement:
    group, limit = group_of(values), short_number(values["limit"])
    named = {"group": [group_name(group)], "members": group.members, "limit": limit}
    if group.exposed is None:
        text = _(
            "In the group {group} ({members} members), an attacker recognises more than your limit "
            "of {limit}%.",
            **named,
        )
    else:
        text = _(
            "In the group {group}, an attacker recognises {exposed} of {members} members "
            "({share}), over your limit of {limit}%.",
            exposed=group.exposed,
            share=percent(group.exposed / group.members),
            **named,
        )
    remedy = _(
        "Have the release made again without copying or oversampling this group. Removing only the "
        "column that names it leaves its members just as recognisable."
    )
    if values.get("of") == "model":
        remedy = _("Train on more records of this group, or with more regularisation.")
    proof = _(
        "The same group's outsiders are accused less often ({p}).",
        p=p_value_text(values["p_value"]),
    )
    return Statement("bad", f"{text} {proof}", remedy)


def group_unconfirmed(values: Values) -> Statement:
    text = _(
        "The group {group} ({members} members) seems to be recognised above your limit, but the "
        "holdout has too few people of that group to be sure.",
        group=[group_name(group_of(values))],
        members=values["members"],
    )
    remedy = way_out(values)
    if values.get("of") == "model":
        remedy = _("Add records of this group to the holdout, keeping the members' mix of groups.")
    return Statement("warning", text, remedy)


def epsilon_refuted(values: Values) -> Statement:
    text = _(
        "The claimed epsilon of {claimed} is refuted: at 95% confidence, it is at least {bound}.",
        claimed=short_number(values["claimed"]),
        bound=_rounded_down(values["lower_bound"]),
    )
    remedy = _(
        "Do not rely on that claim. Ask the maker what the epsilon leaves out: lists of values "
        "and bounds that are read from the data are the usual cause."
    )
    return Statement("bad", " ".join([text, *_about_canaries(values)]), remedy)


def epsilon_not_refuted(values: Values) -> Statement:
    claimed, most = short_number(values["claimed"]), values["most_refutable"]
    if not most:
        text = _(
            "The claimed epsilon of {claimed} was not tested: that takes a holdout like the "
            "members or else rounds, and a delta far below one over the number of people.",
            claimed=claimed,
        )
        return Statement("warning", " ".join([text, *_about_canaries(values)]))
    text = _(
        "The claimed epsilon of {claimed} is not refuted, which does not confirm it: the "
        "audit only shows that epsilon is at least {bound}, and could have refuted no "
        "claim above {most}.",
        claimed=claimed,
        bound=_rounded_down(values["lower_bound"]),
        most=_rounded_down(most),
    )
    weak = _("Ordinary people make a weak test; rounds on one table add canaries.")
    said = _about_canaries(values) or [weak]
    return Statement("info", " ".join([text, *said]))


def _about_canaries(values: Values) -> list[str]:
    said = []
    if values["canaries"]:
        said.append(_("Fictional people used (canaries): {canaries}.", **values))
    if missing := values["canary_rounds_missing"]:
        said.append(_("Rounds with canaries that gave no release: {count}.", count=missing))
    return said


def _rounded_down(bound: float) -> str:
    return number(math.floor(100 * bound) / 100, 2)


def release_fails(values: Values) -> Statement:
    return _of_one_release("bad", _("{file} fails on its own.", file=[values["file"]]), values)


def release_unsettled(values: Values) -> Statement:
    text = _("{file} is inconclusive on its own.", file=[values["file"]])
    return _of_one_release("warning", text, values)


def fail_unconfirmed(values: Values) -> Statement:
    if values["file"]:
        text = _("{file} fails on its own, but narrowly.", file=[values["file"]])
    else:
        text = _("The releases fail together, but narrowly.")
    doubt = _(
        "Among {tries} tests, chance could explain it. A larger holdout would tell.",
        tries=values["tries"],
    )
    return _of_one_release("warning", f"{text} {doubt}", values)


def release_voids(values: Values) -> Statement:
    text = _(
        "The test of {file} is not valid, and so neither is the joint one.", file=[values["file"]]
    )
    return _of_one_release("bad", text, values)


def _of_one_release(tone: Tone, text: str, values: Values) -> Statement:
    reason = word_finding(Finding(values["code"], values["values"]))
    return Statement(tone, f"{text} {reason.text}", reason.detail)


judged_together = Words(
    "info",
    later(
        "This verdict is for someone who holds all of {files}. The protection rate, Hidden Rate "
        "and usefulness are those of the first."
    ),
    later("The attacks ran on {rows} pooled rows, and each person's scores were also added up."),
)
too_many_copies = Words(
    "bad",
    later(
        "The release holds the exact rows of {members} members, more than the holdout's rate "
        "explains."
    ),
)
too_many_near_copies = Words(
    "bad",
    later(
        "The release holds the rows of {members} members almost unchanged, against {outsiders} of "
        "the outsiders."
    ),
)
members_copied = Words(
    "bad",
    later(
        "The release copies {members} unique members word for word, which chance cannot explain."
    ),
)
leak_within_limits = Words(
    "info",
    later(
        "A sign of a leak was found, and it stays within your limits. Chance alone gives such a "
        "sign in up to one audit in ten."
    ),
)
protection_too_low = Words(
    "bad",
    later(
        "Against the strongest attack ({attack}), protection is {rate}, under your limit of "
        "{limit}."
    ),
    rate=lambda values: number(values["protection"], 1),
)
too_many_exposed = Words(
    "bad",
    later(
        "One attack ({attack}) recognises {exposed}% of the members at 1% false alarms, over your "
        "limit of {limit}%."
    ),
    exposed=lambda values: number(values["exposed"], 1),
)
