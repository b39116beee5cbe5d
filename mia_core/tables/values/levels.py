"""Reads a column as categories, with one code for each level however it is spelt."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Floats, Ints
from mia_core.base.findings import Finding
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.table import Part

_TRUTH_WORDS = {
    **dict.fromkeys(["true", "vrai", "wahr", "yes", "oui", "1"], "1"),
    **dict.fromkeys(["false", "faux", "falsch", "no", "non", "0"], "0"),
}
_TRUTH_LETTERS = (
    {"t": "1", "f": "0"},
    {"v": "1", "f": "0"},
    {"y": "1", "n": "0"},
    {"o": "1", "n": "0"},
)
# 007, 7.0 and 7,00 are all 7; 08:30:00 is 8:30; "Non." is "Non".
# Digits are never parsed, so none is lost.
_SAME_WRITING = (
    (r"^\+?0*(\d+)(?:[.,]0{1,2}|\.0+)?$", r"\1"),
    (r"^(-?\d+)(?:[.,]0{1,2}|[.,](\d*[1-9])0*)$", r"\1.\2"),
    (r"^(-?\d+)\.$", r"\1"),
    (r"^([1-9]\d{0,2}) (\d{3})$", r"\1\2"),
    (r"^0?(\d{1,2}:\d\d)(?::00)?$", r"\1"),
    (r"^([^.]*\pL)\.$", r"\1"),
)


@dataclass(frozen=True)
class Categories:
    """Code 0 is the gap. A label is the level as the first table to have it spells it."""

    codes: Mapping[Part, Ints]
    labels: pa.Array


def read_categories(
    field: Field, findings: list[Finding], *, are_codes: bool = False
) -> Categories:
    if are_codes:
        field = replace(field, cells={part: cells.as_text() for part, cells in field.cells.items()})
    keys = {part: level_keys(cells) for part, cells in field.cells.items()}
    keys = _as_booleans(_with_trailing_zeros(field, keys) if are_codes else keys)
    gaps = _gap_spellings({part: cells.folded for part, cells in field.cells.items()})
    for part, cells in field.cells.items():
        keys[part] = pc.if_else(spelling.is_among(cells.folded, gaps), "", keys[part])
        filled = keys[part].filter(pc.not_equal(keys[part], ""))
        if merged := len(filled) - len(filled.unique()):
            values = {"table": part, "column": field.name, "spellings": merged}
            findings.append(Finding("spellings_merged", values))
    every = pa.concat_arrays([pa.array([""]), *keys.values()])
    distinct = every.unique().sort()
    spelt = pa.concat_arrays(
        [pa.array([None], pa.string()), *(c.texts for c in field.cells.values())]
    )
    codes = {
        part: np.asarray(pc.index_in(keys[part], distinct))[cells.codes]
        for part, cells in field.cells.items()
    }
    return Categories(codes, spelt.take(pc.index_in(distinct, every)))


def categories_of_values(field: Field, values: Mapping[Part, Floats]) -> Categories:
    """For a column whose cells were already read as numbers or dates."""
    every = np.concatenate(list(values.values()))
    codes = pd.factorize(np.where(np.isfinite(every), every, np.nan), sort=True)[0] + 1
    by_part = dict(
        zip(values, np.split(codes, np.cumsum([len(v) for v in values.values()])[:-1]), strict=True)
    )
    labels: dict[int, str | None] = {0: None}
    for part, cells in field.cells.items():
        present, rows = np.unique(by_part[part], return_index=True)
        labels = (
            dict(zip(present.tolist(), cells.take(rows).written().to_pylist(), strict=True))
            | labels
        )
    ordered = pa.array([labels[code] for code in sorted(labels)], pa.string())
    return Categories(
        {part: part_codes.astype(np.int32) for part, part_codes in by_part.items()}, ordered
    )


def level_keys(cells: Cells) -> pa.Array:
    """For each distinct text, a key that its other spellings share."""
    keys = cells.folded
    if spelling.matches(keys, r"^[+0]|[.,: ]\d|\.$").any():
        for pattern, replacement in _SAME_WRITING:
            keys = pc.replace_substring_regex(keys, pattern, replacement)
    return keys


def _with_trailing_zeros(field: Field, keys: dict[Part, pa.Array]) -> dict[Part, pa.Array]:
    """250.1 and 250.10 are two diagnoses, if a table has both and none has lost the difference."""
    kept = {}
    for part, cells in field.cells.items():
        is_dotted = spelling.matches(cells.folded, r"^\d+\.\d+$")
        kept[part] = pc.if_else(is_dotted, pc.utf8_ltrim(cells.folded, "0"), keys[part])
    has_both = any(len(kept[part].unique()) > len(keys[part].unique()) for part in keys)
    widths = (
        pc.extract_regex(texts, r"\.(?P<decimals>\d+)$").drop_null().field(0)
        for texts in kept.values()
    )
    are_kept = all(
        spelling.matches(w, r"\d0$").any() and len(pc.utf8_length(w).unique()) > 1 for w in widths
    )
    return kept if has_both and are_kept else keys


def _as_booleans(keys: dict[Part, pa.Array]) -> dict[Part, pa.Array]:
    """When every table holds only ways of saying yes and no, 1 and 0 stand for them all."""
    if any(len(texts) > 64 for texts in keys.values()):
        return keys
    gaps = {*spelling.GAP_MARKS, *spelling.GAP_WORDS}
    booleans = {}
    for part, texts in keys.items():
        said = set(texts.to_pylist()) - gaps
        meanings = next((m for m in (_TRUTH_WORDS, *_TRUTH_LETTERS) if said <= m.keys()), None)
        if meanings is None:
            return keys
        booleans[part] = pa.array(
            [meanings.get(key, key) for key in texts.to_pylist()], pa.string()
        )
    return booleans


def _gap_spellings(folded: Mapping[Part, pa.Array]) -> tuple[str, ...]:
    """A word such as NA is a gap unless it is in every table, or looks like its fellow levels."""
    candidates = spelling.GAP_MARKS + spelling.GAP_WORDS
    is_candidate = {part: spelling.is_among(texts, candidates) for part, texts in folded.items()}
    used = [set(texts.filter(is_candidate[part]).to_pylist()) for part, texts in folded.items()]
    fellows = pa.concat_arrays(
        [texts.filter(~is_candidate[part]) for part, texts in folded.items()]
    )
    are_two_letters = len(fellows) > 0 and spelling.matches(fellows, "^[a-z]{2}$").all()

    def is_level(word: str) -> bool:
        if all(word in spellings for spellings in used):
            return True
        # Where the word is a table's only gap and other tables have gaps instead, it is theirs.
        stands_for_gaps = all(s == {word} for s in used if word in s) and any(
            s and word not in s for s in used
        )
        return bool(are_two_letters and re.fullmatch("[a-z]{2}", word) and not stands_for_gaps)

    return spelling.GAP_MARKS + tuple(word for word in spelling.GAP_WORDS if not is_level(word))
