"""Fictional people, added to further rounds of their own to test a claimed epsilon.

Each is dealt in or out by a toss. Their rounds take no part in any other figure.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from mia_core.base.arrays import Floats, Ints, Mask
from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.progress import Progress
from mia_core.evidence.dealings import FOLDS
from mia_core.evidence.epsilon import Scored
from mia_core.synthetic.attacks import proximity
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.pairs import rare_pairs
from mia_core.synthetic.attacks.ranks import shares
from mia_core.synthetic.rounds.cohort import Cohort
from mia_core.tables.align import align
from mia_core.tables.cells import Cells, spell
from mia_core.tables.export import csv_as_given
from mia_core.tables.headers import find_header
from mia_core.tables.reading.read import RawTable, Upload, read_table
from mia_core.tables.table import Part
from mia_core.tables.values.levels import level_keys

Kind: TypeAlias = Literal["level", "extreme", "combination"]
# Each kind has its own rounds, so that a generator which refuses one still meets the others.
_ROUNDS_A_KIND = 6
_LEVELS_A_COLUMN, _MOST_LEVELS, _MOST_EXTREMES, _MOST_COMBINATIONS = 6, 24, 24, 100
# An extreme lies this many times the column's range beyond it.
_FAR = 3
_ON_COMBINATIONS = proximity.copies, proximity.calibrated, rare_pairs


@dataclass(frozen=True)
class Canaries:
    """Those of one round. Each cell is that of a ``donor``, a row of the cohort, or is ``new``."""

    kind: Kind
    # The real people of this round, as rows of the cohort.
    members: Ints
    donors: Mapping[str, Ints]
    # By header, then by canary.
    new: Mapping[str, Mapping[int, int | str]]
    # The header of the new cell that gives each canary away, unless they are combinations.
    marks: tuple[str, ...]
    is_in: Mask
    seed: int

    def csv(self, cohort: RawTable, *, everyone: bool = False) -> bytes:
        """Return the round's members and the canaries who are in, or else ``everyone``."""
        columns = {
            header: self._column(header, cells.as_given(), everyone)
            for header, cells in cohort.columns.items()
        }
        return csv_as_given(columns, cohort.separator or ",")

    def frame(self, cohort: pd.DataFrame) -> pd.DataFrame:
        """Return the same as a DataFrame, with the types that the cohort's has."""
        columns = {}
        for name, source in cohort.items():
            cells = pd.Series(self._column(spell(name).strip(), source.tolist(), False))
            is_coded = isinstance(source.dtype, pd.CategoricalDtype)
            try:
                columns[name] = cells.astype("category" if is_coded else source.dtype)
            except (ValueError, TypeError, OverflowError):
                columns[name] = cells
        return pd.DataFrame(columns)

    def _column(self, header: str, cells: list[object], everyone: bool) -> list[object]:
        new, donors = (
            self.new.get(header, {}),
            self.donors.get(header, np.zeros(len(self.is_in), int)),
        )
        is_text = isinstance(next((cell for cell in cells if cell == cell), None), str)
        added = (
            (str(new[n]) if is_text else new[n]) if n in new else cells[donors[n]]
            for n in np.flatnonzero(self.is_in | everyone).tolist()
        )
        return [*(cells[row] for row in self.members), *added]


# From a round's place among the canaries' rounds, and its canaries, to its release if it gives one.
Release: TypeAlias = Callable[[int, Canaries], RawTable | None]


@dataclass(frozen=True)
class CanaryScores:
    attacks: tuple[Scored, ...]
    canaries: int
    rounds_missing: int


def draw_canaries(cohort: Cohort, seed: int) -> list[Canaries]:
    """Return each round's. There are none unless the cohort is one table of one row a person."""
    if cohort.study.people or cohort.raw.input.tables:
        return []
    kinds: tuple[Kind, ...] = "level", "extreme", "combination"
    drawn = (
        _draw(cohort, kind, np.random.default_rng([seed, 17, place, number]))
        for place, kind in enumerate(kinds)
        for number in range(_ROUNDS_A_KIND)
    )
    return [canaries for canaries in drawn if len(canaries.is_in)]


def _draw(cohort: Cohort, kind: Kind, rng: np.random.Generator) -> Canaries:
    raw, people = cohort.raw, cohort.raw.input.rows
    marked = list(_new_levels(cohort, rng) if kind == "level" else _extremes(cohort))
    marked = [marked[n] for n in rng.permutation(len(marked))]
    marked = marked[: {"level": _MOST_LEVELS, "extreme": _MOST_EXTREMES, "combination": 0}[kind]]
    count = min(_MOST_COMBINATIONS, people // 5) if kind == "combination" else len(marked)
    new: dict[str, dict[int, int | str]] = {}
    for place, (header, value) in enumerate(marked):
        new.setdefault(header, {})[place] = value
    # A canary takes nobody's name or number.
    for header in (*cohort.identifiers, *filter(None, [cohort.person])):
        last = _largest(raw.columns[header])
        new[header] = {n: f"C{n}" if last is None else last + 1 + n for n in range(count)}
    return Canaries(
        kind=kind,
        members=np.sort(rng.permutation(people)[: people * (FOLDS - 1) // FOLDS]),
        donors={header: _donors(cells, count, rng) for header, cells in raw.columns.items()},
        new=new,
        marks=tuple(header for header, _value in marked),
        is_in=rng.random(count) < 0.5,
        seed=int(rng.integers(2**31)),
    )


def _donors(cells: Cells, count: int, rng: np.random.Generator) -> Ints:
    """Return rows for one column alone. Every value is as likely, so that rare ones meet."""
    firsts = np.unique(cells.codes, return_index=True)[1]
    filled = firsts[~cells.may_be_gap[cells.codes[firsts]]]
    return rng.choice(filled if len(filled) else firsts, count)


def _new_levels(cohort: Cohort, rng: np.random.Generator) -> Iterator[tuple[str, int | str]]:
    levels = cohort.study.real["members"].categories
    # A third answer to a question of yes or no is likelier to break a program than to pass it.
    several = [name for name, codes in levels.items() if len(np.unique(codes[codes > 0])) > 2]
    for header in several or levels:
        last = _largest(cohort.raw.columns[header])
        for place in range(_LEVELS_A_COLUMN):
            word = "".join(rng.choice(list("bcdfghjkmnpqrstvwxz"), 8))
            yield header, word if last is None else 2 * abs(last) + 101 + 7 * place


def _extremes(cohort: Cohort) -> Iterator[tuple[str, int | str]]:
    """Yield whole numbers, which are written alike whatever the decimal mark."""
    for column in cohort.study.columns:
        values = cohort.study.real["members"].columns.get(column.name)
        if values is not None and column.role == "numeric" and column.reason != "times":
            low, high = np.nanmin(values), np.nanmax(values)
            yield column.name, int(np.ceil(high + _FAR * (high - low))) + 1
            if low < 0:
                yield column.name, int(np.floor(low - _FAR * (high - low))) - 1


def _numbers(cells: Cells) -> Floats:
    if cells.floats is not None:
        return cells.floats[np.isfinite(cells.floats)]
    values = cells.numbers.values("point" if "point" in cells.numbers.marks else "comma")
    return values[np.isfinite(values)]


def _largest(cells: Cells) -> int | None:
    """Return the largest of a column that holds numbers alone."""
    is_numbers = cells.floats is not None or (cells.numbers.is_number | cells.may_be_gap).all()
    return int(_numbers(cells).max(initial=0)) if is_numbers else None


def play_canaries(cohort: Cohort, release: Release, seed: int, progress: Progress) -> CanaryScores:
    """Return each attack's scores, pooled over the rounds, as each canary is in one alone."""
    drawn, missing, count = draw_canaries(cohort, seed), 0, 0
    found: dict[str, list[tuple[Floats, Mask]]] = {}
    for place, canaries in enumerate(drawn):
        progress(place / len(drawn), _("Playing the rounds with canaries"))
        try:
            table = release(place, canaries)
            scores = None if table is None else dict(_scores(cohort, canaries, table))
        except InputError:
            scores = None
        missing += scores is None
        count += len(canaries.is_in) if scores else 0
        for name, values in (scores or {}).items():
            found.setdefault(name, []).append((values, canaries.is_in))
    pooled = (map(np.concatenate, zip(*each, strict=True)) for each in found.values())
    return CanaryScores(tuple(Scored(ranks, is_in, 0.5) for ranks, is_in in pooled), count, missing)


def _scores(cohort: Cohort, canaries: Canaries, release: RawTable) -> Iterator[tuple[str, Floats]]:
    if canaries.kind == "combination":
        yield from _on_combinations(cohort, canaries, release)
        return
    scores = np.zeros(len(canaries.marks))
    for place, header in enumerate(canaries.marks):
        matched = (n for n, real in cohort.reading.match.items() if real == header)
        if theirs := find_header(release, next(matched, header)):
            cells, value = release.columns[theirs], canaries.new[header][place]
            if canaries.kind == "level":
                scores[place] = -(spell(value) in level_keys(cells).to_pylist())
            else:
                real = cohort.study.real["members"].columns[header]
                scores[place] = -_reach(_numbers(cells), real, int(value))
    yield canaries.kind, scores


def _reach(released: Floats, real: Floats, extreme: int) -> float:
    """Return how far the release goes from the real values towards an extreme, from 0 to 1."""
    end = np.nanmax(real) if extreme > np.nanmax(real) else np.nanmin(real)
    return float(np.clip((released - end) / (extreme - end), 0, 1).max(initial=0))


def _on_combinations(
    cohort: Cohort, canaries: Canaries, release: RawTable
) -> Iterator[tuple[str, Floats]]:
    everyone = read_table(Upload("members.csv", canaries.csv(cohort.raw, everyone=True)), "members")
    raw: dict[Part, RawTable] = {"members": everyone, "synthetic": release}
    tables = align(raw, replace(cohort.reading_for(release), link=None)).tables
    scored = np.arange(len(canaries.members), len(tables["members"]))
    knowledge = AttackerKnowledge(
        tables["members"], tables["synthetic"], scored, 0.5, canaries.seed
    )
    for attack in _ON_COMBINATIONS:
        if found := attack.run(knowledge):
            values = found.values[-len(scored) :]
            yield attack.name, values if attack is proximity.copies else shares(values)
