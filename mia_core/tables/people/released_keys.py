"""Checks the keys of a release: the person's, and those of stays and claims."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from mia_core.base.findings import Finding
from mia_core.tables.cells import Cells
from mia_core.tables.checks.identifier_search import Searched, search_release
from mia_core.tables.column_names import Field
from mia_core.tables.matching.coverage import coverage_findings
from mia_core.tables.matching.written import whole_column
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Coverage, Part, Written
from mia_core.tables.values.roles import counts_from_start


@dataclass(frozen=True)
class Key:
    """One key. ``values`` has each of them once, for each side that has any."""

    name: str
    values: Mapping[Part, Cells]
    raw: Mapping[Part, RawTable]

    @property
    def identifying(self) -> list[tuple[Field, str]]:
        """Itself, unless it starts again at 1 in the holdout, and so only counts each side."""
        field = Field(self.name, self.values, self.raw)
        real = field.real().cells.values()
        return (
            [] if len(real) > 1 and all(map(counts_from_start, real)) else [(field, "identifier")]
        )

    def search(self) -> tuple[list[Finding], dict[str, int]]:
        """Look for the members' values among the released ones, as `search_release` does."""
        return search_release(
            self.identifying, [Searched(self.name, self.values["synthetic"], self.name)]
        )


def cover_key(
    entry: Coverage, cells: Cells, *, is_counter: bool, is_declared: bool, is_settled: bool
) -> tuple[Coverage, list[Written], list[Finding]]:
    """Give one released column of keys its state. Only a counter is known to be new.

    Any other is untested, unless it is declared made up or the search ``is_settled``.
    """
    written = []
    if not is_counter:
        written = [
            replace(whole_column(entry.column, "synthetic", "identifier", cells), real=entry.real)
        ]
        if is_declared:
            entry = replace(entry, state="declared", reason="made_up")
        elif not is_settled:
            entry = replace(entry, state="untested", reason="identifier")
    return entry, written, coverage_findings([entry])


def is_found(findings: list[Finding]) -> bool:
    return any(finding.code == "identifiers_released" for finding in findings)
