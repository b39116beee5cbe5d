"""Which findings make a test invalid."""

from mia_core.findings import Finding

_FLAWS = {
    "no_holdout",
    "holdout_differs",
    "rows_shared",
    "people_shared",
    "tables_swapped",
    "blind_separates",
    "members_fit_worse",
    "sets_mirrored",
}
# With fewer rows, not even the holdout's likeness to the members can be checked.
_FEWEST_FOR_VALIDITY = 30


def is_flaw(finding: Finding) -> bool:
    if finding.code == "holdout_small":
        return bool(finding.values["rows"] < _FEWEST_FOR_VALIDITY)
    if finding.code == "same_table":
        return "holdout" in finding.values["tables"]
    return finding.code in _FLAWS
