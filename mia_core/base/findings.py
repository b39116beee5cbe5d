"""What an audit noticed, kept as data so that it can be worded later in any language."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

# No output describes fewer people than this.
SMALLEST_GROUP = 10
# With fewer rows, not even the holdout's likeness to the members can be checked.
_FEWEST_FOR_VALIDITY = 30

# note            changes nothing
# bars_pass       the attacks could miss a leak, though one that they find is real
# voids           the attacks mean nothing
# breaks_limit    fails a valid test that detects a leak, and otherwise bars a pass
# fails_if_valid  is significant on its own, but only against a valid holdout
# fails           needs no test to be seen
Effect: TypeAlias = Literal["note", "bars_pass", "voids", "breaks_limit", "fails_if_valid", "fails"]

# The codes, by topic and effect. The module of report/findings with the topic's name words them.
# Only saved reports still hold columns_mismatched and twins_found.
_CODES: dict[tuple[str, Effect], str] = {
    ("reading", "note"): "bounds_read cells_merged century_assumed columns_ignored "
    "columns_missing encoding_assumed format_settled gap_code_read not_data rows_linked "
    "sheet_read spellings_merged split_for_sweep split_small split_uneven "
    "split_previous split_few_unseen "
    "temperatures_unset tiny_values "
    "unit_read unreadable_cells",
    ("coverage", "note"): "columns_declared matches_declared values_declared",
    ("coverage", "bars_pass"): "columns_mismatched columns_untested",
    ("people", "note"): "households_inferred households_named households_renumbered "
    "joined_through keys_followed keys_missing orphan_rows tables_empty tables_leaking "
    "tables_set_aside "
    "people_audited person_denied rows_sampled split_by_household split_grouped table_missing",
    ("people", "bars_pass"): "people_unsupported person_too_narrow person_unconfirmed "
    "person_unshared",
    ("validity", "note"): "holdout_declared identifiers_coincide identifiers_renumbered "
    "repeated_people repeats_counted_once same_table",
    ("validity", "voids"): "holdout_differs holdout_seen no_holdout people_shared rows_shared "
    "tables_swapped",
    ("validity", "bars_pass"): "holdout_small holdout_unconfirmed relatives_shared",
    ("validity", "fails"): "identifiers_released",
    ("metric", "note"): "spaces_disagree targets_sampled unpaired view_sampled",
    ("reasons", "fails_if_valid"): "epsilon_refuted group_exposed members_unmistaken "
    "too_many_near_copies",
    ("reasons", "bars_pass"): "fail_unconfirmed group_unconfirmed intervals_too_wide "
    "leak_unconfirmed "
    "near_copies_unconfirmed recognition_suspected release_unsettled sample_too_small",
    ("reasons", "note"): "epsilon_not_refuted judged_together leak_within_limits partial_attacker",
    ("reasons", "fails"): "members_copied release_fails",
    ("reasons", "voids"): "release_voids",
    ("reasons", "breaks_limit"): "protection_too_low too_many_copies too_many_exposed",
    ("extracts", "bars_pass"): "real_rows value_shared",
    ("extracts", "fails"): "alone_in_class value_read_off",
    ("coverage", "voids"): "nothing_matched table_of_counts",
    ("control", "fails"): "beyond_control",
    ("disclosures", "bars_pass"): "disclosure_suspected",
    ("disclosures", "note"): "judged_as_shuffled",
    ("disclosures", "fails"): "members_disclosed",
    ("criteria", "note"): "aims_not_compared criteria_sampled",
    ("criteria", "fails_if_valid"): "criterion_failed",
    ("rounds", "note"): "duplicates_dealt_together rounds_sampled swept_by_rounds twins_found",
    ("rounds", "bars_pass"): "release_unlike_rounds rounds_from_other_rows rounds_saw_outsiders "
    "rounds_swapped rounds_undecided",
    ("rounds", "fails"): "too_many_twins",
    ("files", "note"): "made_from plan_without_identifiers seed_chosen values_guarded",
    ("recipes", "note"): "changes_untried made_here",
    ("models", "note"): "blank_texts columns_unused compared_per_byte conversations_scored "
    "levels_grouped members_set_aside noise_seeded privacy_per_copy prompts_empty "
    "reference_constant reference_identical repeated_texts rows_grouped sets_unchecked "
    "shadows_identical shadows_offline target_as_classes template_unused texts_windowed "
    "uncalibrated",
    ("models", "voids"): "blind_separates members_fit_worse sets_mirrored",
    ("models", "bars_pass"): "calibration_useless extraction_unconfirmed holdout_fitted "
    "leak_uncalibrated loss_may_be_probability model_unlike_shadows",
    ("models", "fails_if_valid"): "texts_extracted",
}
# These void the test instead, in their worst form.
_VOIDS_IF: dict[str, Callable[[Mapping[str, Any]], bool]] = {
    "holdout_small": lambda values: values["rows"] < _FEWEST_FOR_VALIDITY,
    "people_unsupported": lambda values: values["people"] < 0.9 * values["rows"],
    "same_table": lambda values: "holdout" in values["tables"],
}

# Topics that cut across those.
_ACROSS = {
    # What a verdict takes on the user's word.
    "declarations": "columns_declared matches_declared values_declared holdout_declared "
    "person_denied rows_linked tables_set_aside",
    "to_settle": "person_unconfirmed person_unshared person_too_narrow columns_untested "
    "holdout_unconfirmed relatives_shared table_of_counts",
    "holdout_unseen": "holdout_unconfirmed holdout_declared",
    "person_key": "people_audited person_unconfirmed person_unshared person_denied "
    "person_too_narrow keys_missing orphan_rows table_missing households_inferred "
    "households_named households_renumbered keys_followed joined_through tables_set_aside "
    "tables_empty",
    # More outsiders would settle these.
    "margins": "group_unconfirmed holdout_small intervals_too_wide leak_unconfirmed "
    "near_copies_unconfirmed recognition_suspected",
    "attacks_sampled": "targets_sampled rows_sampled",
    "sampling": "targets_sampled rows_sampled view_sampled rounds_sampled",
    "view": "unpaired spaces_disagree view_sampled",
    "criteria_scope": "criteria_sampled aims_not_compared",
    "sweep_scope": "split_for_sweep swept_by_rounds people_unsupported",
    "file_made": "made_here made_from values_guarded",
    "beside_verdict": "twins_found noise_seeded judged_as_shuffled tables_leaking "
    "judged_together epsilon_not_refuted epsilon_refuted",
    # What kind of file the release is, if it is not synthetic rows.
    "kind_of_file": "real_rows table_of_counts",
    "beside_pass": "uncalibrated template_unused",
    "attack_limits": "protection_too_low too_many_exposed",
    "recognition": "protection_too_low too_many_exposed members_unmistaken",
    "copying": "members_copied too_many_copies too_many_near_copies",
    # Real people's own look-alikes could give these.
    "close_matches": "group_exposed members_unmistaken too_many_copies too_many_near_copies",
    "groups": "group_exposed group_unconfirmed",
    "leaders": "members_unmistaken recognition_suspected",
    # These count members whom the list of exposed people names.
    "listed": "members_copied too_many_copies too_many_near_copies group_exposed "
    "members_unmistaken recognition_suspected",
    "disclosed": "members_disclosed disclosure_suspected",
    # A share of all the members would understate these.
    "few_people": "group_exposed too_many_near_copies criterion_failed members_disclosed "
    "members_unmistaken beyond_control release_fails epsilon_refuted",
    # Other settings of the generator may help.
    "generator": "protection_too_low too_many_exposed members_unmistaken criterion_failed "
    "too_many_twins beyond_control",
}


@dataclass(frozen=True)
class FindingKind:
    """What a code means. One that a check declares brings its own words."""

    topic: str
    effect: Effect
    text: str = ""
    remedy: str = ""


KINDS = {code: FindingKind(*kind) for kind, codes in _CODES.items() for code in codes.split()}
TOPICS = {topic: [c for c in KINDS if KINDS[c].topic == topic] for topic, _effect in _CODES}
TOPICS |= {topic: codes.split() for topic, codes in _ACROSS.items()}


def declare(code: str, effect: Effect, text: str, remedy: str) -> str:
    """Add a check's own kind of finding, and return its code. The words may quote its values."""
    KINDS[code] = FindingKind("checks", effect, text, remedy)
    return code


@dataclass(frozen=True)
class Finding:
    """One thing that was noticed.

    ``values`` hold counts, rates and names. They quote no cell, except an exposed group's level.
    """

    code: str
    values: Mapping[str, Any] = field(default_factory=dict)

    @property
    def effect(self) -> Effect:
        """What it does to a verdict. An unknown code, such as a later version's, bars a pass."""
        if self.code in _VOIDS_IF and _VOIDS_IF[self.code](self.values):
            return "voids"
        return KINDS[self.code].effect if self.code in KINDS else "bars_pass"


def about(findings: Iterable[Finding], topic: str) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.code in TOPICS[topic])


def with_effect(findings: Iterable[Finding], *effects: Effect) -> tuple[Finding, ...]:
    return tuple(finding for finding in findings if finding.effect in effects)


def is_apart(findings: Iterable[Finding]) -> bool:
    """Return whether there is a holdout of other people, unseen, however unlike the members."""
    return all(finding.code == "holdout_differs" for finding in with_effect(findings, "voids"))


def is_valid_test(findings: Iterable[Finding]) -> bool:
    return not with_effect(findings, "voids")
