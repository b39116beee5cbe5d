"""One place for a file: the table that was read from it, or why there is none."""

from dataclasses import dataclass

from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.tables.reading.read import RawTable, Source, Upload, read_table
from mia_core.tables.table import Part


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

    @property
    def accepted(self) -> "Slot | None":
        return self if self.table else self.earlier


def read_slot(
    source: Source, part: Part, sheet: str | None = None, replacing: Slot | None = None
) -> Slot:
    upload = source if isinstance(source, Upload) else None
    name = upload.name if upload else part
    try:
        table = read_table(source, part, sheet)
    except InputError as error:
        sheets = error.choices if isinstance(error, ChoiceNeeded) else ()
        if replacing and replacing.workbook is upload:
            sheets = replacing.sheets
        earlier = replacing.accepted if replacing else None
        return Slot(name, None, error.detached(), upload if sheets else None, sheets, earlier)
    return Slot(name, table, None, upload if table.sheets else None, table.sheets)
