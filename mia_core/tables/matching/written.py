"""Keeps, as they were written, the cells that typed tables lose or reduce to a code."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Array, Floats, Mask
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.matching import harmless
from mia_core.tables.matching.column_pair import Pair
from mia_core.tables.table import Column, Nature, Part, Written
from mia_core.tables.values import roles
from mia_core.tables.values.columns import ReadColumn
from mia_core.tables.words import Words

# A whole number of eight digits may be an identity number, wherever it stands.
_LONG_NUMBER = 1e7
# So may a number that is this many times the size of nearly all of its column.
_OUT_OF_PLACE, _NEARLY_ALL = 3, 0.9
_GLANCE = 2_000
# The share of its characters that lie in the real rows' recurring words, for a list of terms.
_LIST_OF_TERMS = 0.8


def real_written(field: Field, column: Column, read: ReadColumn | None) -> Iterator[Written]:
    """Yield what members and holdout wrote in one column."""
    for part, cells in field.real().cells.items():
        if read and read.labels is None:
            yield from _among_quantities(field.name, part, cells, read.cells[part], read.column)
        elif column.reason == "counter":
            yield whole_column(field.name, part, "counter", cells)
        elif column.reason in (*roles.IDENTIFYING, "link"):
            nature: Nature = "text" if column.reason == "free_text" else "identifier"
            yield whole_column(field.name, part, nature, cells)
        else:
            yield _untyped(field.name, part, cells)


def released_written(name: str, cells: Cells, pair: Pair | None) -> list[Written]:
    """Return what the release wrote in one column, whatever its role and whether it is matched."""
    if pair and pair.read and pair.start and pair.read.labels is None:
        found = list(_among_quantities(name, "synthetic", cells, pair.start.released, pair.column))
    elif not (pair and pair.form) and cells.filled() and harmless.is_counter(cells):
        found = [whole_column(name, "synthetic", "counter", cells)]
    elif pair and pair.column.reason in (*roles.IDENTIFYING, "counter"):
        nature: Nature = "text" if _is_real_text(pair) else "identifier"
        found = [whole_column(name, "synthetic", nature, cells)]
    else:
        found = [_untyped(name, "synthetic", cells)]
    return [replace(each, real=pair.column.name if pair else None) for each in found]


def whole_column(name: str, part: Part, nature: Nature, cells: Cells) -> Written:
    return _kept(name, part, nature, cells, ~cells.may_be_gap[cells.codes])


def shares_words(released: Written, real: list[Written]) -> bool:
    """Return whether most released texts have a word of the real ones, as an attack on text needs.

    Text in another language or encoding has none.
    """
    known = Words.of(pa.concat_arrays([released.texts[:0], *(r.texts[:_GLANCE] for r in real)]))
    texts = released.texts[:_GLANCE]
    words = Words.of(texts)
    is_known = spelling.is_among(words.vocabulary, known.vocabulary)
    is_known &= spelling.matches(words.vocabulary, r"\pL\pL|[^ -~]")
    return 2 * len(np.unique(words.texts[is_known[words.ids]])) >= len(texts)


def _is_real_text(pair: Pair) -> bool:
    """Return whether both sides hold notes, or lists of terms that are unique only as a whole."""
    name, cells = pair.column.name, pair.field.cells
    if "members" not in cells or pair.column.reason in ("personal_detail", "counter"):
        return False
    if pair.column.reason == "free_text":
        ours, theirs = (whole_column(name, p, "text", cells[p]) for p in ("members", "synthetic"))
        return shares_words(theirs, [ours])
    if roles.is_named_as_key(name) or roles.content_of(pair.field.real()) != "text":
        return False
    ours, theirs = (
        pc.split_pattern_regex(cells[part].folded[:_GLANCE], r"[\s,;|]+").flatten()
        for part in ("members", "synthetic")
    )
    counts = ours.value_counts()
    recurring = counts.field("values").filter(pc.greater(counts.field("counts"), 1))
    lengths = np.asarray(pc.utf8_length(theirs))
    return bool(
        lengths[spelling.is_among(theirs, recurring)].sum() > _LIST_OF_TERMS * lengths.sum()
    )


def _among_quantities(
    name: str, part: Part, cells: Cells, values: Array, column: Column
) -> Iterator[Written]:
    if cells.floats is None and (is_unread := np.isnan(values)).any():
        is_text = ~cells.may_be_gap & spelling.matches(cells.folded, r"[\pL\pN]")
        yield _kept(name, part, "unread", cells, is_unread & is_text[cells.codes])
    if column.role == "numeric" and column.reason != "times":
        yield _kept(name, part, "numbers", cells, _stand_out(values))


def _untyped(name: str, part: Part, cells: Cells) -> Written:
    if cells.floats is None:
        return whole_column(name, part, "levels", cells)
    return _kept(name, part, "numbers", cells, _stand_out(cells.floats))


def _stand_out(values: Floats) -> Mask:
    """Return which numbers may be something other than a measurement of their column."""
    sizes = abs(values)
    is_found = sizes > 1e4
    if is_found.any():
        is_found &= ~(sizes <= _OUT_OF_PLACE * np.quantile(sizes[sizes > 0], _NEARLY_ALL))
    long = np.flatnonzero(sizes >= _LONG_NUMBER)
    is_found[long[sizes[long] == np.floor(sizes[long])]] = True
    return np.asarray(is_found)


def _kept(name: str, part: Part, nature: Nature, cells: Cells, is_kept: Mask) -> Written:
    rows = np.flatnonzero(is_kept).astype(np.int32)
    if cells.floats is not None:
        taken = Cells(cells.floats[rows])
        return Written(name, part, nature, taken.texts, taken.codes, rows, name)
    codes, used = pd.factorize(cells.codes[rows])
    return Written(name, part, nature, cells.texts.take(used), codes.astype(np.int32), rows, name)
