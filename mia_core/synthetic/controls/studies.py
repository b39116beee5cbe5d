"""Cuts a study in two games of one size: real members as the release, and the release itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints, Mask
from mia_core.base.findings import SMALLEST_GROUP
from mia_core.synthetic.population import Population
from mia_core.tables.table import Part, Rows, Study, Table, Written


@dataclass(frozen=True)
class Cut:
    """The members who stand for a release, and those who stay members. Repeats are in neither."""

    released: Mask
    members: Mask


def cut_members(study: Study, population: Population) -> Cut | None:
    """Return whole households, up to the release's size and half the members. None if too few."""
    members = study.real["members"]
    counted = np.zeros(len(members), dtype=bool)
    counted[population.counted_once("members")] = True
    # Households are drawn in an order that no sorting of the file changes.
    order = members.order
    units = np.empty(len(members), dtype=np.int64)
    units[order] = np.arange(len(members))
    if members.households is not None:
        units[order] = pd.factorize(members.households[order])[0]
    units = np.random.default_rng([population.seed, 17]).permutation(units.max() + 1)[units]
    wanted = min(counted.sum() / 2, _released_people(study) if study.is_compared else np.inf)
    is_released = (np.bincount(units, counted).cumsum() <= wanted)[units]
    cut = Cut(counted & is_released, counted & ~is_released)
    return cut if min(cut.released.sum(), cut.members.sum()) >= SMALLEST_GROUP else None


def control_study(study: Study, cut: Cut) -> Study:
    """Return the study whose release is real members, in the real release's columns and forms."""
    kept = _with_members(study, cut.members)
    tables = {
        **kept.tables,
        "synthetic": study.tables["members"].take(np.flatnonzero(cut.released)),
    }
    real = {(w.column, w.nature == "unread"): w for w in study.written if w.part == "members"}
    written = [w for w in kept.written if w.part != "synthetic"]
    for each in (w for w in study.written if w.part == "synthetic"):
        if each.nature in ("text", "unread") and (
            own := real.get((each.real or "", each.nature == "unread"))
        ):
            own = _written_of(own, cut.released)
            written.append(replace(each, texts=own.texts, codes=own.codes, owners=own.owners))
    people = kept.people
    if people and study.people:
        pairs = zip(people.tables, study.people.tables, strict=True)
        people = replace(people, tables=tuple(_as_release(*pair, cut.released) for pair in pairs))
        if not _is_keyed(study):
            tables["synthetic"] = _largest_like(study, people.tables)
    return replace(kept, tables=tables, written=_filled(written), people=people)


def matched_study(study: Study, cut: Cut, seed: int) -> Study:
    """Return the control's study, with as large a part of the real release as the control has."""
    kept, release = _with_members(study, cut.members), study.tables["synthetic"]
    share = cut.released.sum() / _released_people(study)

    def drawn(order: Ints) -> Mask:
        is_drawn = np.zeros(len(order), dtype=bool)
        shuffled = np.random.default_rng([seed, 18]).permutation(order)
        is_drawn[shuffled[: max(1, round(share * len(order)))]] = True
        return is_drawn

    is_drawn, people = drawn(release.order), kept.people
    if people:
        people = replace(
            people,
            tables=tuple(
                _with_released(rows, is_drawn)
                if "synthetic" in rows.owners
                else _with_released(rows, drawn(rows.tables["synthetic"].order))
                if rows.tables["synthetic"].columns
                else rows
                for rows in people.tables
            ),
        )
    written = (
        _written_of(w, drawn(np.arange(w.owners.max() + 1))) if w.part == "synthetic" else w
        for w in kept.written
    )
    tables = {**kept.tables, "synthetic": release.take(np.flatnonzero(is_drawn))}
    return replace(kept, tables=tables, written=_filled(written), people=people)


def _is_keyed(study: Study) -> bool:
    return not study.people or any("synthetic" in rows.owners for rows in study.people.tables)


def _released_people(study: Study) -> float:
    """Return how many people the release stands for. Without a key, its rows tell."""
    rows = len(study.tables["synthetic"])
    if _is_keyed(study) or not study.people:
        return rows
    return (
        rows
        * len(study.tables["members"])
        / len(_largest_like(study, study.people.tables, "members"))
    )


def _largest_like(study: Study, tables: tuple[Rows, ...], part: Part = "synthetic") -> Table:
    """Return this part of the table that a release without a key is attacked through."""
    names = study.tables["synthetic"].columns.keys()
    return next(rows.tables[part] for rows in tables if rows.tables[part].columns.keys() == names)


def _with_members(study: Study, is_kept: Mask) -> Study:
    def kept(tables: Mapping[Part, Table], is_row_kept: Mask) -> dict[Part, Table]:
        return {**tables, "members": tables["members"].take(np.flatnonzero(is_row_kept))}

    def rows_kept(rows: Rows) -> Rows:
        is_own, owners = _owners_among(rows.owners["members"], is_kept)
        return replace(
            rows,
            tables=kept(rows.tables, is_own),
            real=kept(rows.real, is_own),
            owners={**rows.owners, "members": owners},
        )

    people = study.people and replace(
        study.people, tables=tuple(map(rows_kept, study.people.tables))
    )
    written = (_written_of(w, is_kept) if w.part == "members" else w for w in study.written)
    return replace(
        study,
        tables=kept(study.tables, is_kept),
        real=kept(study.real, is_kept),
        written=_filled(written),
        people=people,
    )


def _as_release(kept: Rows, whole: Rows, is_released: Mask) -> Rows:
    is_own, owners = _owners_among(whole.owners["members"], is_released)
    real = whole.real["members"].columns
    return replace(
        kept,
        tables={**kept.tables, "synthetic": whole.tables["members"].take(np.flatnonzero(is_own))},
        owners={**kept.owners, "synthetic": owners} if "synthetic" in kept.owners else kept.owners,
        as_released={name: real[name][is_own] for name in whole.as_released},
    )


def _with_released(rows: Rows, is_drawn: Mask) -> Rows:
    """Return the table with some released people or, if it has no key, some released rows."""
    owners, is_own = dict(rows.owners), is_drawn
    if "synthetic" in owners:
        is_own, owners["synthetic"] = _owners_among(owners["synthetic"], is_drawn)
    return replace(
        rows,
        tables={**rows.tables, "synthetic": rows.tables["synthetic"].take(np.flatnonzero(is_own))},
        owners=owners,
        as_released={name: cells[is_own] for name, cells in rows.as_released.items()},
    )


def _written_of(written: Written, is_kept: Mask) -> Written:
    is_own, owners = _owners_among(written.owners, is_kept)
    codes, used = pd.factorize(written.codes[is_own])
    return replace(written, texts=written.texts.take(used), codes=codes, owners=owners)


def _filled(written: Iterable[Written]) -> tuple[Written, ...]:
    return tuple(each for each in written if len(each.codes))


def _owners_among(owners: Ints, is_kept: Mask) -> tuple[Mask, Ints]:
    """Return which rows are those of the kept people, and their owners, numbered afresh."""
    is_own = is_kept[owners]
    return is_own, (is_kept.cumsum() - 1)[owners[is_own]]
