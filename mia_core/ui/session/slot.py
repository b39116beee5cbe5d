"""One place for files: the tables that were read from them, or why there are none."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from typing import Any

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.tables.headers import name_key
from mia_core.tables.people.key import repeats, shared_columns
from mia_core.tables.people.references import References
from mia_core.tables.reading.archives import is_zip, unzipped
from mia_core.tables.reading.linked import Sources, file_name, read_part, table_name, tables_of
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.table import Part
from mia_core.tables.values.roles import is_person_name
from mia_core.ui.server import quota

# Linked tables share a key and perhaps a date, where versions of one table share nearly all.
_SHARED_BY_VERSIONS = 2 / 3


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    table: RawTable | None = None
    refusal: InputError | None = None
    # A workbook of several sheets is kept, so that another can be chosen.
    workbook: Upload | None = None
    sheets: tuple[str, ...] = ()
    # What a refused file was to replace. No result comes from it until the user goes back to it.
    earlier: "Slot | None" = None
    # For a release: how the user settled its ambiguous numbers or dates, by option.
    answers: Mapping[str, Any] = field(default_factory=dict)
    # The names of the files whose place the last upload took.
    replaced: tuple[str, ...] = ()
    # If so, those that it left in place.
    staying: tuple[str, ...] = ()

    @property
    def accepted(self) -> "Slot | None":
        return self if self.table else self.earlier


def read_slot(
    source: Sources, part: Part, sheet: str | None = None, replacing: Slot | None = None
) -> Slot:
    source = source[0] if isinstance(source, tuple) and len(source) == 1 else source
    upload = source if isinstance(source, Upload) else None
    files = source if isinstance(source, tuple) else [source]
    names = (file_name(file) for file in files if isinstance(file, Upload | RawTable))
    name = " + ".join(dict.fromkeys(names)) or part
    try:
        if isinstance(source, tuple):
            source = tuple(
                f for s in source for f in (unzipped(s) if isinstance(s, Upload) else [s])
            )
        table = read_part(source, part, sheet)
        quota.hold_table(table)
    except InputError as error:
        sheets = error.choices if isinstance(error, ChoiceNeeded) else ()
        if replacing and replacing.workbook is upload:
            sheets = replacing.sheets
        earlier = replacing.accepted if replacing else None
        return Slot(name, None, error.detached(), upload if sheets else None, sheets, earlier)
    return Slot(name, table, None, upload if table.sheets else None, table.sheets)


def added_to(old: Slot | None, new: Slot, part: Part, linked: Sequence[RawTable]) -> Slot:
    """Return the slot with the tables of both, but for those that a new one takes the place of.

    The tables stay if a key ties any of them to a new one, but for those that get a new version.
    ``linked`` are the linked tables that are already loaded, on any side.
    """
    before = old.accepted if old else None
    if not (before and before.table and new.table):
        return new
    given = list(tables_of(new.table).values())
    names = {name_key(table_name(table)) for table in given}
    # Linked tables can have the same headers, so only its name makes a lone file a version.
    is_by_name = bool(linked) and len(given) == 1
    is_whole_side = len(given) > 1 and is_zip(new.name)

    keys = [name for tables in linked for name in shared_columns(tables)]
    is_related = _are_related(before.table, new.table, keys)

    def stays(table: RawTable) -> bool:
        if is_whole_side or name_key(table_name(table)) in names:
            return False
        is_version = any(are_versions(headers_of(table), headers_of(each)) for each in given)
        return is_related and (is_by_name or not is_version)

    earlier = list(tables_of(before.table).values())
    staying = [table for table in earlier if stays(table)]
    leaving = [file_name(table) for table in earlier if not stays(table)]
    if not staying:
        others = (name for name in leaving if name not in map(file_name, given))
        return replace(new, replaced=tuple(others))
    joined = read_slot((*staying, *given), part, None, before)
    return replace(joined, replaced=tuple(leaving), staying=tuple(map(file_name, staying)))


def headers_of(raw: RawTable) -> frozenset[str]:
    return frozenset(name_key(name) for table in tables_of(raw).values() for name in table.columns)


def are_versions(headers: Set[str], others: Set[str]) -> bool:
    return len(headers & others) > _SHARED_BY_VERSIONS * min(len(headers), len(others))


def _are_related(before: RawTable, new: RawTable, keys: Sequence[str]) -> bool:
    ours, theirs = (list(tables_of(side).values()) for side in (before, new))
    if any(_share_key(first, second, keys) for first in ours for second in theirs):
        return True
    # A table without a row takes no other's place.
    if not (before.input.rows and new.input.rows):
        return True
    given = {table_name(table): table for table in theirs}
    references = References({table_name(table): table for table in ours} | given)
    return any(
        (column.table in given) != (key.table in given) for column, key in references.found.items()
    )


def _share_key(first: RawTable, second: RawTable, keys: Sequence[str]) -> bool:
    """Unrelated tables may both have an age, but not a column that can name a person."""
    theirs = {name_key(name): cells for name, cells in second.columns.items()}
    return any(
        name_key(name) in map(name_key, keys)
        or is_person_name(name)
        or not (repeats(cells) and repeats(theirs[name_key(name)]))
        for name, cells in first.columns.items()
        if name_key(name) in theirs
    )
