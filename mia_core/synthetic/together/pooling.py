"""Pools the rows of several releases, and adds up each person's scores."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.synthetic.attacks.attack import ADDED_UP, Attack, Scores
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.ranks import shares
from mia_core.tables.table import Study, Table, stack


def pooled_studies(studies: Mapping[str, Study]) -> dict[tuple[str, ...], Study]:
    """Return each stack of releases, by their names. The one with most rows comes first.

    Rows stack if they have the same columns, which meet the real ones in the same form. People
    with several rows are summed up in ways that depend on the release, so theirs never do.
    """
    pools: dict[tuple[str, ...], Study] = {}
    for name in studies:
        if not any(name in names for names in pools):
            pools.setdefault(*_pooled_into(name, studies))
    return dict(sorted(pools.items(), key=lambda pool: -len(pool[1].tables["synthetic"])))


def _pooled_into(first: str, studies: Mapping[str, Study]) -> tuple[tuple[str, ...], Study]:
    study = studies[first]
    if study.people:
        return (first,), study
    levels, releases = dict(study.levels), dict[str, Table]()
    for file, other in (each for each in studies.items() if not each[1].people):
        labels = {name: _union(levels[name], other.levels.get(name)) for name in levels}
        members, release = (
            _recoded(other.tables[p], other, labels) for p in ("members", "synthetic")
        )
        if _are_equal(members, study.tables["members"]):
            levels, releases[file] = labels, release
    tables = {**study.tables, "synthetic": stack(*releases.values())}
    return tuple(releases), replace(
        study, tables=tables, levels=levels, file_rows=None, as_released={}, released={}
    )


def _union(ours: pa.Array, theirs: pa.Array | None) -> pa.Array:
    if theirs is None:
        return ours
    return pa.concat_arrays(
        [ours, theirs.filter(pc.invert(pc.is_in(theirs, ours))).cast(ours.type)]
    )


def _recoded(table: Table, study: Study, labels: dict[str, pa.Array]) -> Table:
    def recode(name: str, cells: Array) -> Array:
        if cells.dtype.kind != "i" or name not in labels:
            return cells
        return np.asarray(pc.index_in(study.levels[name], labels[name]), cells.dtype)[cells]

    return Table({name: recode(name, cells) for name, cells in table.columns.items()})


def _are_equal(first: Table, second: Table) -> bool:
    return first.columns.keys() == second.columns.keys() and all(
        cells.dtype == second.columns[name].dtype
        and np.array_equal(cells, second.columns[name], equal_nan=True)
        for name, cells in first.columns.items()
    )


def added_up(games: Sequence[MembershipGame], people: Ints) -> Iterator[Attack]:
    """Yield each attack once more, with each person's scores combined by Fisher's method.

    ``people`` are those to score, as places among members and holdout.
    """
    kinds = {kind.name: kind for game in games for kind in game.score()}
    for name, kind in kinds.items():
        played = [game for game in games if any(each.name == name for each in game.score())]
        evidence = np.sum([_log_ranks(game, name, people) for game in played], axis=0)
        run = partial(_scores, evidence)
        yield Attack(f"{name}{ADDED_UP}", kind.knows, kind.title, kind.description, run)


def _log_ranks(game: MembershipGame, attack: str, people: Ints) -> Floats:
    """Someone whom this game took for a repeated row gets the mean, which is -1."""
    scored = game.origins[game.knowledge.scored]
    ranks = pd.Series(np.log(shares(game.on_scored(attack))), scored)
    return np.asarray(ranks.reindex(people, fill_value=-1.0))


def _scores(evidence: Floats, _knowledge: AttackerKnowledge) -> Scores:
    return Scores(evidence)
