"""The verdict in words: what it is, why, and what to do next."""

import re

from mia_core.base import significance
from mia_core.base.context import ABOUT_GENERATOR
from mia_core.base.findings import about
from mia_core.base.i18n import _, short_number
from mia_core.evidence.attack import strongest
from mia_core.models.result import ModelAudit
from mia_core.report.common.blocks import Statement
from mia_core.report.common.terms import Audit, figure_text
from mia_core.report.common.verdict import (
    TONES,
    attacker_sentence,
    criteria_of,
    loosened_limits,
    recognition,
    valid_accusations,
)
from mia_core.report.findings.criteria import criterion_name
from mia_core.report.findings.wording import word_finding, word_topic
from mia_core.report.model.text import model_remedies
from mia_core.report.release.advice import release_remedies
from mia_core.report.rounds.text import about_the_method, rounds_remedies, what_a_pass_assumes
from mia_core.synthetic.rounds.result import GeneratorAudit

_EPSILON = re.compile(r"\beps(ilon)?(?![a-z])|[εϵ]", re.IGNORECASE)


def verdict_statement(result: Audit) -> Statement | None:
    """Return the verdict and its main reason, or None for a quick audit."""
    if result.verdict is None:
        return None
    texts = {
        "pass": _("Pass: no leak above your limits was found."),
        "fail": _("Fail: this release gives away who was in the data."),
        "inconclusive": _("Inconclusive: this audit cannot tell whether the release leaks."),
    }
    if isinstance(result, ModelAudit):
        texts["fail"] = _("Fail: this model gives away what it was trained on.")
        texts["inconclusive"] = _("Inconclusive: this audit cannot tell whether the model leaks.")
    elif isinstance(result, GeneratorAudit):
        texts["fail"] = _("Fail: the releases of this generator give away people of the cohort.")
        texts["inconclusive"] = _(
            "Inconclusive: this audit cannot tell whether the generator leaks."
        )
    elif result.membership_verdict not in (None, "fail"):
        texts["fail"] = _("Fail: this release tells more about its members than your limits allow.")
    if [reason.code for reason in result.verdict_reasons] == ["epsilon_refuted"]:
        texts["fail"] = _("Fail: the differential privacy that is claimed does not hold.")
    elif result.kind == "release" and result.releases:
        texts["fail"] = _("Fail: together, these releases tell more than your limits allow.")
    details = list(dict.fromkeys([*_kind_of_file(result), *_explanation(result), *caveats(result)]))
    if result.verdict == "pass":
        details += [said.text for said in word_topic(result.findings, "declarations")]
    if not isinstance(result, ModelAudit) and result.attacks:
        details.append(attacker_sentence(result.parameters.known))
    if result.verdict == "pass":
        details.append(loosened_limits(result.parameters.policy))
    return Statement(TONES[result.verdict], texts[result.verdict], " ".join(filter(None, details)))


def deciding_figure(result: Audit) -> str:
    """Return the one finding that the verdict rests on, with its figure and its limit."""
    if result.verdict != "pass":
        first = word_finding(result.verdict_reasons[0]).text
        return " ".join(dict.fromkeys([*_kind_of_file(result), first]))
    rate = strongest(result.attacks).rate
    return _(
        "Against the strongest attack, protection is {rate} out of 100, and your limit is {limit}.",
        rate=figure_text(rate.protection, rate.interval, 0),
        limit=short_number(result.parameters.policy.min_protection),
    )


def reasons_in_words(result: Audit) -> list[str]:
    said = [word_finding(reason).text for reason in result.verdict_reasons]
    if result.verdict != "pass":
        classes = [each.text for each in word_topic(result.findings, "extracts")]
        return list(dict.fromkeys([*_kind_of_file(result), *said, *classes]))
    within = _("Against the attacks on membership, every margin of error lies within your limits.")
    return [*said, within, *filter(None, [_unsettled(result)])]


def caveats(result: Audit) -> list[str]:
    """Return what must be read with the verdict, wherever it is given."""
    if result.verdict == "pass":
        said = [
            _unsettled(result),
            _("That holds for the attacks tested, and does not prove anonymity."),
        ]
        said += [each.text for each in word_topic(result.findings, "beside_pass")]
    else:
        said = [word_finding(f).text for f in result.findings if f.code == "sets_unchecked"]
    said += [each.text for each in word_topic(result.findings, "beside_verdict")]
    lacking = (f for f in result.findings if f.code == "table_missing")
    said += [word_finding(f).text for f in lacking if f.values["table"] == "synthetic"]
    stated = " ".join(getattr(result.context, key) for key in ABOUT_GENERATOR)
    if result.kind != "model" and result.epsilon is None and _EPSILON.search(stated):
        said.append(_("The epsilon that the context mentions was not tested."))
    if isinstance(result, GeneratorAudit):
        said.append(about_the_method())
        said += [what_a_pass_assumes(result.generator)] * (result.verdict == "pass")
    return list(filter(None, said))


def _kind_of_file(result: Audit) -> list[str]:
    return [said.text for said in word_topic(result.findings, "kind_of_file")]


def _explanation(result: Audit) -> list[str]:
    first = result.verdict_reasons[:1]
    said = [word_finding(reason) for reason in first]
    # A share of all the members would not explain a failure that lies elsewhere.
    if result.verdict == "fail" and not about(first, "attack_limits"):
        is_few = about(first, "few_people") or (_is_detected(result) and valid_accusations(result))
        return [said[0].text, "" if is_few else said[0].detail]
    if _is_detected(result) and valid_accusations(result):
        others = [each.text for each in said if not about(first, "attack_limits")]
        return [recognition(result.accusations[0]), *others]
    if said:
        return [said[0].text, "" if about(first, "few_people") else said[0].detail]
    return [_("No attack told members from outsiders better than chance.")]


def _unsettled(result: Audit) -> str:
    tested = criteria_of(result) or ()
    names = [criterion_name(name) for name, c in tested if not (c and c.verdict == "pass")]
    return _("Not settled: {criteria}.", criteria=", ".join(names)) if names else ""


def remedies(result: Audit) -> list[str]:
    steps = [word_finding(reason).detail for reason in result.verdict_reasons]
    if result.verdict != "fail":
        steps += [word_finding(f).detail for f in result.findings if f.code == "judged_as_shuffled"]
    if isinstance(result, ModelAudit):
        if result.verdict != "fail":
            steps += [word_finding(f).detail for f in result.findings if f.code == "uncalibrated"]
        steps += model_remedies(result)
    elif isinstance(result, GeneratorAudit):
        steps += rounds_remedies(result)
    else:
        steps += release_remedies(result)
    return list(dict.fromkeys(filter(None, steps)))


def _is_detected(result: Audit) -> bool:
    is_settled = result.verdict != "inconclusive"
    return is_settled and result.p_value is not None and result.p_value < significance.DETECTION
