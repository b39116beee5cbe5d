"""How a CSV file is written: its separator, and where its header is. Tables and texts share it."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, TypeAlias

from mia_core.base.errors import InputError
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import empty
from mia_core.tables.reading.header_row import HEAD_ROWS, find_header

if TYPE_CHECKING:
    from _csv import Reader

_Test: TypeAlias = Callable[[list[str]], bool]
_MOST_TITLES = 10
HEAD_LINES = 10 * HEAD_ROWS
# In order of preference: a comma is the likeliest to occur inside cells.
_SEPARATORS = "\t;|,"
_SEPARATOR_LINE = re.compile(r'"?sep=([\t -~])"?[\t;,]*[\r\n]*', re.IGNORECASE)


@dataclass(frozen=True)
class _Head:
    """The first rows, cut at one separator. Row i ends at ``ends[i]`` lines."""

    separator: str
    rows: list[list[str]]
    ends: list[int]

    @property
    def usual_width(self) -> tuple[int, int]:
        """The commonest number of cells, and how many rows have it."""
        widths = Counter(len(row) for row in self.rows if row)
        return max(widths.items(), key=lambda item: (item[1], item[0]), default=(0, 0))


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    # The first rows under the header.
    rows: list[list[str]]
    # The header's lines and all those above, of which so many rows are titles.
    lines: int
    titles: int


def find_layout(lines: list[str], file: str, *known_headers: _Test) -> Layout:
    """From the first ``HEAD_LINES`` lines.

    Free text tells little of its header, so a caller may give tests that know it, the surest first.
    """
    declared = _SEPARATOR_LINE.fullmatch(lines[0]) if lines else None
    lines = lines[bool(declared) :]
    separators = declared[1] if declared else _SEPARATORS[::-1]
    heads = [_cut(lines, mark, file) for mark in separators] if known_headers else []
    found = (
        _known_header(heads, test, known_headers[n + 1 :]) for n, test in enumerate(known_headers)
    )
    if known := next(filter(None, found), None):
        head, header = known
    else:
        head = _cut(lines, declared[1], file) if declared else _sniff(lines, file)
        if not any(cell.strip() for row in head.rows for cell in row):
            raise empty(file)
        header = find_header(head.rows, file)
    titles = sum(any(map(str.strip, row)) for row in head.rows[:header])
    above = bool(declared) + head.ends[header]
    return Layout(head.separator, head.rows[header], head.rows[header + 1 :], above, titles)


def read_rows(lines: Iterable[str], separator: str, *, exactly: bool = False) -> "Reader":
    """``exactly`` keeps the spaces after a separator, and refuses a stray quotation mark."""
    is_padded = separator != "\t" and not exactly
    return csv.reader(lines, delimiter=separator, skipinitialspace=is_padded, strict=exactly)


def _known_header(
    heads: list[_Head], test: _Test, weaker: Sequence[_Test]
) -> tuple[_Head, int] | None:
    """The earliest row that passes and is wider than any title above, at its widest.

    The last test is the weakest. Any other may also find a header under titles as wide as itself,
    if an empty row sets it apart, or if it is alone and nothing above could be a header.
    """

    def is_under_titles(rows: list[list[str]], place: int) -> bool:
        above, width = rows[:place], len(rows[place])
        if all((sum(map(bool, row)) if weaker else len(row)) < width for row in above):
            return True
        is_alone = width == 1 and not any(other(row) for other in weaker for row in above)
        return bool(weaker) and place < _MOST_TITLES and (is_alone or not any(above[-1]))

    found = [
        (head, place)
        for head in heads
        for place, row in enumerate(head.rows)
        if test(row) and is_under_titles(head.rows, place)
    ]
    return min(found, key=lambda at: (at[1], -len(at[0].rows[at[1]])), default=None)


def _cut(lines: list[str], separator: str, file: str) -> _Head:
    reader = read_rows(lines, separator)
    head = _Head(separator, [], [])
    try:
        for row in islice(reader, HEAD_ROWS):
            head.rows.append(row)
            head.ends.append(reader.line_num)
    except csv.Error:
        raise limits.line_too_long(file) from None
    return head


def _sniff(lines: list[str], file: str) -> _Head:
    """The separator that cuts the most rows into the same number of cells, if that is several."""
    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines[:HEAD_ROWS])]
    heads = []
    for separator in present:
        try:
            heads.append(_cut(lines, separator, file))
        except InputError:
            # Under the wrong separator, a wide row is one very long cell.
            continue
    tables = [head for head in heads if head.usual_width[0] > 1 and not _is_one_column(head)]
    if not tables:
        return _cut(lines, next((mark for mark in _SEPARATORS if mark not in present), "\t"), file)
    # Decimal commas can cut the rows of a semicolon file evenly, but not its header.
    return max(tables, key=lambda head: head.usual_width[1])


def _is_one_column(head: _Head) -> bool:
    """One name above numbers with a decimal comma."""
    first, *rest = (row for row in head.rows if row)
    return (
        head.separator == ","
        and len(first) == 1
        and all(re.fullmatch(r"-?[\d\s.]*(,\d+)?", ",".join(row)) for row in rest)
    )
