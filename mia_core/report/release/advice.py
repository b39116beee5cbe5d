"""What to do next about a release."""

from mia_core.base.findings import about
from mia_core.base.i18n import _
from mia_core.evidence.attack import strongest
from mia_core.evidence.verdict import limits_broken
from mia_core.report.common.terms import all_quoted
from mia_core.report.findings.wording import word_topic
from mia_core.synthetic.result import ReleaseAudit


def release_remedies(result: ReleaseAudit) -> list[str]:
    # A file that no generator made has its own advice, among the findings.
    reasons = () if about(result.findings, "kind_of_file") else result.verdict_reasons
    steps = [said.detail for said in word_topic(result.findings, "kind_of_file")]
    if about(reasons, "copying"):
        steps.append(_("Find out why the generator returns real rows, and generate again."))
    if about(reasons, "recognition"):
        blind = tuple(attack for attack in result.attacks if not attack.uses_labels)
        if _breaks_a_limit(result, "fingerprints"):
            steps.append(
                _(
                    "The intervals between a person's events give them away, and shifting dates "
                    "keeps them. Have the histories generated, or release only coarse summaries."
                )
            )
        if _breaks_a_limit(result, "marginals") and strongest(blind).name == "marginals":
            steps.append(
                _(
                    "The generator remembers counts of very few people. Give it fewer parents or "
                    "wider bins, or add noise to its counts, as differential privacy does."
                )
            )
        columns = result.exposure.columns if result.exposure else ()
        if reused := [column.column for column in columns if column.through == "values"]:
            steps.append(
                _("Round or add noise to {columns}, whose real values are reused.", columns=reused)
            )
        if texts := [column.column for column in columns if column.through == "text"]:
            steps.append(
                _("Remove {columns}, whose texts stay too close to the real ones.", columns=texts)
            )
        if _breaks_a_limit(result, "gap_pattern"):
            steps.append(
                _("The empty cells are where each member's are. Have the gaps generated too.")
            )
        if close := [column.column for column in columns if column.through == "closeness"][:3]:
            steps.append(
                _("Make {columns} coarser, or remove them from the release.", columns=close)
            )
    if result.releases and result.verdict == "fail":
        steps.append(_("Share fewer releases. Those that are already out cannot be called back."))
    if about(reasons, "generator"):
        steps.append(stronger_generator(result))
    if result.verdict == "fail":
        steps.insert(min(len(steps), 1), _way_to_a_pass(result))
        steps.append(_("Until a new audit passes, treat this release as personal data."))
    if result.verdict == "pass":
        steps.append(
            _("Assess the other risks too, and audit again when the data or its use changes.")
        )
    return steps


def _way_to_a_pass(result: ReleaseAudit) -> str:
    if (members := result.inputs["members"]) and members.is_flat:
        return _("Look for a release that passes (the Safer release page[[, or mia repair|]]).")
    leaking = (f.values["tables"] for f in result.findings if f.code == "tables_leaking")
    if tables := next(leaking, None):
        return _(
            "Leave {tables} out of the release, or have their rows generated: new keys and "
            "shifted dates do not hide real rows. Then audit again.",
            tables=all_quoted(tables),
        )
    return _(
        "Have the rows generated, or release one table that sums each person up in one row, for "
        "which a safer release can be searched. Then audit again."
    )


def _breaks_a_limit(result: ReleaseAudit, name: str) -> bool:
    named = tuple(attack for attack in result.attacks if attack.name == name)
    return bool(named and limits_broken(named, result.parameters.policy))


def stronger_generator(result: ReleaseAudit) -> str:
    if result.resembles_avatars:
        return _(
            "If these are avatars, blend more neighbours into each (a larger k), or try another "
            "generator."
        )
    return _("Try settings of the generator that protect more, or another generator.")
