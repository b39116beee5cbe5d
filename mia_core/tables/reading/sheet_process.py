"""Reads a workbook in a process of its own, which `workbook.py` runs as a script.

A sheet is loaded as one dense block, so a tiny file can ask for gigabytes and abort its process.
This imports nothing of the product, and so starts at once.
"""

import io
import pickle
import sys
from contextlib import suppress
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum

# Of empty rows or columns in a row, so many are kept: enough to set a note apart.
_LONGEST_GAP = 50


def read(content: bytes, wanted: str | None, note: tuple[int, int]) -> dict[str, Any]:
    """Every sheet's height, the rows of those no larger than a ``note``, and one table."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    names = [s.name for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    heights, notes, chosen = {}, {}, None
    for name in names:
        sheet = workbook.get_sheet_by_name(name)
        heights[name] = sheet.height
        if sheet.height <= note[0] and sheet.width <= note[1]:
            notes[name] = sheet.to_python()
        if wanted is not None:
            is_better = chosen is None and name.strip().casefold() == wanted.strip().casefold()
        else:
            is_better = chosen is None or sheet.height > chosen.height
        chosen = sheet if is_better else chosen
    return {"heights": heights, "notes": notes, **(_table(chosen) if chosen else {})}


def _table(sheet: Any) -> dict[str, Any]:
    rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
    columns: list[Any] = []
    kept = _short_of_long_gaps([row.count("") < len(row) for row in rows])
    if kept:
        columns = list(zip(*(rows[place] for place in kept), strict=True))
    shown = _short_of_long_gaps([cells.count("") < len(cells) for cells in columns])
    row_at, column_at = ({old: new for new, old in enumerate(places)} for places in (kept, shown))
    merged = [
        (row_at[first - top], last - first, column_at[column - left])
        for (first, column), (last, _) in sheet.merged_cell_ranges or ()
        if last > first and first - top in row_at and column - left in column_at
    ]
    return {
        "name": sheet.name,
        "columns": [list(columns[place]) for place in shown],
        # Each is a first row, how many more it covers, and a column.
        "merged": merged,
        "empty_rows": len(rows) - len(kept),
        "empty_columns": len(columns) - len(shown),
    }


def _short_of_long_gaps(is_filled: list[bool]) -> list[int]:
    kept, gap = [], 0
    for place, filled in enumerate(is_filled):
        gap = 0 if filled else gap + 1
        if gap <= _LONGEST_GAP:
            kept.append(place)
    return kept


def main() -> None:
    content, wanted, note, most_bytes = pickle.load(sys.stdin.buffer)
    # Windows has no such limit, and macOS may refuse it. An abort is then still contained.
    with suppress(ImportError, ValueError, OSError):
        import resource

        # A core dump would put the data on the disk.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (most_bytes, most_bytes))
    answer: object
    try:
        answer = read(content, wanted, note)
    except PasswordError:
        answer = "password"
    except (CalamineError, RuntimeError, OSError, ValueError, OverflowError):
        answer = "damaged"
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
