"""One place for a file: the table that was read from it, or why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.tables.reading.linked import Sources, file_name, read_part
from mia_core.tables.reading.read import RawTable, Upload
from mia_core.tables.table import Part
from mia_core.ui.server import quota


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

    @property
    def accepted(self) -> "Slot | None":
        return self if self.table else self.earlier


def read_slot(
    source: Sources, part: Part, sheet: str | None = None, replacing: Slot | None = None
) -> Slot:
    upload = source if isinstance(source, Upload) else None
    files = source if isinstance(source, tuple) else [upload] if upload else []
    name = " + ".join(dict.fromkeys(map(file_name, files))) or part
    try:
        table = read_part(source, part, sheet)
        quota.hold_table(table)
    except InputError as error:
        sheets = error.choices if isinstance(error, ChoiceNeeded) else ()
        if replacing and replacing.workbook is upload:
            sheets = replacing.sheets
        earlier = replacing.accepted if replacing else None
        return Slot(name, None, error.detached(), upload if sheets else None, sheets, earlier)
    return Slot(name, table, None, upload if table.sheets else None, table.sheets)
