"""What identifier columns give away: people in the release, in both groups, or on several rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy
from scipy import special

from mia_core.arrays import Ints
from mia_core.errors import InputError
from mia_core.findings import Finding
from mia_core.tables import spelling
from mia_core.tables.cells import Cells
from mia_core.tables.headers import Field
from mia_core.tables.levels import level_keys
from mia_core.tables.overlap import shared_beyond_chance
from mia_core.tables.roles import counts_from_start
from mia_core.tables.table import Part

_SIGNIFICANCE = 0.001


@dataclass(frozen=True)
class _Keys:
    """One identifier for each row that has one."""

    rows: pa.Array
    distinct: pa.Array

    @classmethod
    def of(cls, cells: Cells) -> "_Keys":
        rows = level_keys(cells).take(cells.codes[~cells.may_be_gap[cells.codes]])
        return cls(rows, rows.unique())

    def found_in(self, other: "_Keys") -> int:
        return int(spelling.is_among(self.distinct, other.distinct).sum())


def check_identifiers(fields: Iterable[tuple[Field, str]]) -> list[Finding]:
    """``fields`` are the identifying columns, each with the reason why it is one."""
    keyed = [(f, reason, {p: _Keys.of(c) for p, c in f.cells.items()}) for f, reason in fields]
    findings = []
    for field, reason, keys in keyed:
        if "members" not in keys:
            continue
        findings += _check_real_tables(field.name, reason, keys)
        # A release can carry the members' identifiers under another name.
        for released, _, released_keys in keyed:
            if "synthetic" in released_keys and (
                released is field or "members" not in released_keys
            ):
                findings += _check_release(
                    released, keys, released_keys["synthetic"], released is field
                )
    return findings


def link_rows(field: Field) -> Ints:
    """For each member, the row of the release that has the same value in this column."""
    for part in ("members", "synthetic"):
        if part not in field.cells:
            raise _cannot_link(field, part)
    members, released = (_Keys.of(field.cells[part]) for part in ("members", "synthetic"))
    if len(members.distinct) != len(field.cells["members"]):
        raise _cannot_link(field, "members")
    rows = pc.index_in(members.rows, released.rows)
    if rows.null_count or len(field.cells["synthetic"]) != len(rows):
        raise _cannot_link(field, "synthetic")
    return np.asarray(rows)


def _cannot_link(field: Field, part: Part) -> InputError:
    return InputError(
        "Column {column} of {file} cannot link the rows. Choose a column that gives each member "
        "a distinct value, and the same value to exactly one synthetic row.",
        column=[field.name],
        file=field.tables[part].label,
    )


def _check_real_tables(name: str, reason: str, keys: Mapping[Part, _Keys]) -> list[Finding]:
    findings = []
    for part in ("members", "holdout"):
        if reason == "identifier" and part in keys:
            rows, people = len(keys[part].rows), len(keys[part].distinct)
            if people < rows:
                values = {"table": part, "column": name, "rows": rows, "people": people}
                findings.append(Finding("repeated_people", values))
    if "holdout" in keys and (shared := keys["holdout"].found_in(keys["members"])):
        members, holdout = keys["members"], keys["holdout"]
        codes = np.asarray(
            pa.concat_arrays([members.rows, holdout.rows]).dictionary_encode().indices
        )
        # Namesakes happen by chance; a key in both groups is one person in both.
        is_key = reason == "identifier" and shared >= len(holdout.distinct) / 100
        if is_key or shared_beyond_chance(*np.split(codes, [len(members.rows)])):
            findings.append(Finding("people_shared", {"column": name, "people": shared}))
    return findings


def _check_release(
    field: Field, real: Mapping[Part, _Keys], released: _Keys, is_same_column: bool
) -> list[Finding]:
    members, holdout = real["members"], real.get("holdout")
    found = members.found_in(released)
    if found == 0:
        return []
    values = {"column": field.name, "members": found}
    if counts_from_start(field.cells["synthetic"]):
        # A generator that numbers its rows will meet any identifiers that are small numbers.
        return [Finding("identifiers_renumbered", values)] if is_same_column else []
    outsiders = holdout.found_in(released) if holdout else 0
    is_leak = False
    if holdout and len(holdout.distinct):
        table = [
            [found, len(members.distinct) - found],
            [outsiders, len(holdout.distinct) - outsiders],
        ]
        is_leak = bool(
            scipy.stats.fisher_exact(np.array(table), alternative="greater").pvalue < _SIGNIFICANCE
        )
    if outsiders == 0 and not is_leak:
        chance = _chance_of_meeting(members, released, holdout)
        # When every possible value is taken, nothing but the holdout could clear the release.
        is_leak = (chance >= 1 and holdout is None and is_same_column) or bool(
            special.bdtrc(found - 1, len(members.distinct), min(chance, 1)) < _SIGNIFICANCE
        )
    if is_leak:
        return [Finding("identifiers_released", values)]
    return [Finding("identifiers_coincide", values)] if is_same_column else []


def _chance_of_meeting(members: _Keys, released: _Keys, holdout: _Keys | None) -> float:
    """How likely a release that made up its identifiers is to hit one given member's."""
    every = pa.concat_arrays([keys.distinct for keys in (members, released, holdout) if keys])
    parts = pc.extract_regex(every, r"^(?P<prefix>\D*)(?P<number>\d{1,18})$")
    if parts.null_count == 0 and len(parts.field("prefix").unique()) == 1:
        numbers = np.asarray(parts.field("number").cast(pa.int64()))
        return len(released.distinct) / float(np.ptp(numbers) + 1)
    # Words collide as often as real outsiders' do. With no outsiders, any match counts.
    if holdout and len(holdout.distinct):
        return (
            members.found_in(holdout) * len(released.rows) / len(holdout.rows) / len(members.rows)
        )
    return 0.0
