"""Cuts an original table into members and holdout."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from mia_core.base.arrays import Ints, Mask, first_rows
from mia_core.base.errors import InputError
from mia_core.base.findings import SMALLEST_GROUP, Finding
from mia_core.base.options import DEFAULT_HOLDOUT_SHARE
from mia_core.tables.align import align
from mia_core.tables.checks.identities import check_identifiers
from mia_core.tables.column_names import find_name, match_columns
from mia_core.tables.export import to_csv
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part, Reading, Study
from mia_core.tables.values import roles
from mia_core.tables.values.levels import level_keys


@dataclass(frozen=True)
class Split:
    table: RawTable
    in_holdout: Mask
    findings: tuple[Finding, ...]

    @property
    def sizes(self) -> dict[str, int]:
        return {"members": int((~self.in_holdout).sum()), "holdout": int(self.in_holdout.sum())}

    def part(self, *, holdout: bool) -> RawTable:
        rows = np.flatnonzero(self.in_holdout == holdout)
        return replace(
            self.table,
            input=replace(self.table.input, rows=len(rows)),
            columns={name: cells.take(rows) for name, cells in self.table.columns.items()},
            findings=() if holdout else self.table.findings,
        )

    def csv(self, *, holdout: bool) -> bytes:
        """The cells as they were written, in their order and with their separator."""
        columns = self.part(holdout=holdout).columns
        texts = {name: (c.labelled or c).written().to_pylist() for name, c in columns.items()}
        return to_csv(texts, self.table.separator or ",")


def split_table(
    table: RawTable,
    *,
    share: float = DEFAULT_HOLDOUT_SHARE,
    seed: int = 0,
    stratify: str | None = None,
    group: str | None = None,
) -> Split:
    """``group`` keeps the rows of one person together; a person's first row gives their stratum."""
    if not 0 < share < 1:
        raise InputError(
            "The holdout's share is {share}. Give a number between 0 and 1, such as 0.3.",
            share=repr(share),
        )
    rows = table.input.rows
    people = np.arange(rows) if group is None else _numbered(table, group, gaps_differ=True)
    strata = np.zeros(rows) if stratify is None else _numbered(table, stratify, gaps_differ=False)
    strata = strata[first_rows(people)]

    # Evenly spaced picks along shuffled strata give each its share, to within one person.
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(strata))
    order = shuffled[np.argsort(strata[shuffled], kind="stable")]
    is_picked = np.empty(len(order), dtype=bool)
    marks = np.arange(len(order) + 1) * round(share * len(order)) + rng.integers(max(1, len(order)))
    is_picked[order] = np.diff(marks // max(1, len(order))) > 0

    findings = table.findings + (() if group else _repeated_people(table))
    split = Split(table, is_picked[people], findings)
    if min(split.sizes.values()) < SMALLEST_GROUP:
        raise InputError(
            "{file} would give {members} members and {holdout} holdout rows, and each needs at "
            "least {least}. Give more rows, another share or another person column.",
            file=table.label,
            least=SMALLEST_GROUP,
            **split.sizes,
        )
    return split


def real_study(raw: Mapping[Part, RawTable], reading: Reading, seed: int) -> Study:
    """Members and holdout without any release. A lone table is split, a person's rows together."""
    real: dict[Part, RawTable] = {part: table for part, table in raw.items() if part != "synthetic"}
    names = {name for table in real.values() for name in table.columns}
    if "synthetic" in raw:
        # Choices about columns that only the release has do not apply here.
        others = raw["synthetic"].columns.keys() - names
        chosen = {name: role for name, role in reading.roles.items() if name not in others}
        reading = replace(reading, roles=chosen)
    if "holdout" in real:
        return align(real, reading)
    people = next((f.values["column"] for f in _repeated_people(real["members"])), None)
    split = split_table(real["members"], seed=seed, group=people)
    real = {"members": split.part(holdout=False), "holdout": split.part(holdout=True)}
    study = align(real, reading)
    return replace(study, findings=(Finding("split_for_sweep", split.sizes), *study.findings))


def _numbered(table: RawTable, column: str, *, gaps_differ: bool) -> Ints:
    cells = table.columns[find_name(column, list(table.columns), table.label)]
    keys: pa.Array = level_keys(cells).dictionary_encode().indices
    gaps = -1 - np.arange(len(cells)) * gaps_differ
    codes = np.where(cells.may_be_gap[cells.codes], gaps, np.asarray(keys)[cells.codes])
    return pd.factorize(codes)[0]


def _repeated_people(table: RawTable) -> tuple[Finding, ...]:
    fields = [f for f in match_columns({"members": table}).values() if f.cells["members"].filled()]
    reasons = [
        (field, roles.infer_column(field, roles.content_of(field)).reason) for field in fields
    ]
    found = check_identifiers(item for item in reasons if item[1] == "identifier")
    return tuple(Finding("split_ungrouped", {"column": f.values["column"]}) for f in found)
