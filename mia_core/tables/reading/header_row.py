"""Which of the first rows of a sheet or a text file names the columns."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from mia_core.base.errors import InputError
from mia_core.tables import spelling
from mia_core.tables.cells import Cells

HEAD_ROWS = 200
_LATEST_HEADER = 50
# In a table this narrow, a line such as "Exported on; 1 May" is as full as the header after it.
_NARROW = 4
_VALUE = re.compile(r"[-+(<>$€£. ]*\d(?:[\d\s.,:/'%€$£)+-]|[et](?=[-+\d]))*z?")
_GAPS = frozenset(spelling.GAP_MARKS + spelling.GAP_WORDS)


class _Head:
    """For each row, the places of its filled cells, of its numbers and dates, and of its words."""

    def __init__(self, rows: Sequence[Sequence[str]]) -> None:
        self.rows = [tuple(cell.strip().lower() for cell in row) for row in rows]
        self.filled = [{j for j, cell in enumerate(row) if cell} for row in self.rows]
        texts = {cell for row in self.rows for cell in row}
        values = set(filter(_VALUE.fullmatch, texts))
        words = texts - values - _GAPS
        self.values = [{j for j, cell in enumerate(row) if cell in values} for row in self.rows]
        self.words = [{j for j, cell in enumerate(row) if cell in words} for row in self.rows]
        by_value, by_word = (
            Counter(j for row in kind for j in row) for kind in (self.values, self.words)
        )
        self.value_columns = {j for j, count in by_value.items() if count > max(2, by_word[j])}
        # A header that comes again now and then is still the only row with its words.
        often = max(2, len(rows) / 10)
        self._counts = Counter(
            cell
            for row, times in Counter(self.rows).items()
            for cell in [*enumerate(row)] * (2 if times > often else 1)
        )
        self.most = max(map(len, self.filled[:_LATEST_HEADER]))

    def labels(self, i: int) -> set[int]:
        """The words that no other row has in the same column."""
        return {j for j in self.words[i] if self._counts[j, self.rows[i][j]] == 1}

    def is_wide(self, i: int) -> bool:
        return len(self.filled[i]) >= max(self.most / 2, min(self.most, 2))

    def is_like_data(self, i: int) -> bool:
        values = self.values[i]
        return (
            bool(values) and values <= self.value_columns and not self.words[i] & self.value_columns
        )

    def names(self, i: int) -> int:
        """How many columns the row tells apart. Row counters at its start need no name."""
        return len({self.rows[i][j] for j in self.filled[i]} - _GAPS) + min(self.filled[i])


def find_header(rows: Sequence[Sequence[str]], file: str) -> int:
    head = _Head(rows)
    if head.most == 0:
        raise no_header(file)
    header = _above_values(head)
    if header is None:
        header = _with_most_labels(head)
        repeated = head.words[header] - head.labels(header)
        if repeated and (head.is_like_data(header) or repeated == head.filled[header]):
            raise no_header(file)
    if _is_values(rows[header]):
        raise no_header(file)
    return header


def _above_values(head: _Head) -> int | None:
    """Of the rows of words that stand above the columns of numbers, the one that names most."""
    ranks: dict[int, tuple[int, int]] = {}
    block, labels_above, is_under_data = 0, 0, False
    for i in range(min(len(head.rows), _LATEST_HEADER)):
        labels = head.labels(i)
        if not head.is_wide(i):
            block += 1
        elif not head.values[i] and 2 * len(labels & head.value_columns) > len(head.value_columns):
            if len(labels) <= labels_above or (is_under_data and not _follows_preamble(head, i)):
                break
            # A title can be as full as the header, but then something sets it apart.
            ranks[i], is_under_data = (head.names(i), block * (labels == head.words[i])), False
        elif ranks:
            # A row with more labels than any above may be the header, with years among its names.
            if len(labels) > max(ranks.values())[0]:
                return None
            break
        else:
            is_under_data |= head.is_like_data(i)
            labels_above = max(labels_above, len(labels))
    return max(ranks, key=ranks.__getitem__, default=None)


def _with_most_labels(head: _Head) -> int:
    """A well-filled row of labels, which comes no later than the first full row."""
    rows = range(min(len(head.rows), _LATEST_HEADER))
    last = max(max(head.filled[i], default=0) for i in rows)

    def is_full(i: int) -> bool:
        filled = head.filled[i]
        # Unnamed row counters leave the header short at its start.
        return head.is_wide(i) and (
            len(filled) >= head.most - 1 or len(filled) == last + 1 - min(filled)
        )

    first = next(filter(is_full, rows))
    candidates = [i for i in range(first) if 2 * len(head.filled[i]) > head.most] + [first]
    after_gap = [i for i in rows[first + 1 :] if _follows_preamble(head, i)][:1]
    candidates += [i for i in after_gap if not head.is_like_data(i)]
    return max(candidates, key=lambda i: len(head.labels(i)))


def _follows_preamble(head: _Head, i: int) -> bool:
    return (
        head.most <= _NARROW
        and i < 12
        and not head.filled[i - 1]
        and len(head.filled[i]) == head.most
        and all(head.labels(above) == head.words[above] for above in range(i))
    )


def _is_values(row: Sequence[str]) -> bool:
    """Numbers can name columns (years, wavelengths), but then they differ, or come in order."""
    cells = Cells.from_objects(cell for cell in row if cell.strip())
    values = cells.numbers.values("point")[cells.codes]
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    is_ordered = len(values) > 2 and ((steps > 0).all() or (steps < 0).all())
    are_names = not (values % 1).any() and len(set(values)) == len(values)
    return len(values) >= max(2, len(cells) / 2) and not (is_ordered or are_names)


def no_header(file: str) -> InputError:
    return InputError(
        "{file} starts with values, not with column names. Add a header row.", file=file
    )
