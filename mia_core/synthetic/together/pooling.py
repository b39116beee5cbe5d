"""Pools the rows of several releases, and adds up each person's scores."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mia_core.base.arrays import Array, Floats
from mia_core.synthetic.attacks.attack import ADDED_UP, Attack, Scores
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.ranks import shares
from mia_core.tables.table import Study, Table, stack


def pooled_study(studies: Sequence[Study]) -> Study:
    """Return the study with most released rows, once those that can be pooled are.

    Rows can be if they have the same columns, which meet the real ones in the same form. People
    with several rows are summed up in ways that depend on the release, so theirs never are.
    """
    pools = [_pooled_into(study, studies) for study in studies]
    return max(pools, key=lambda study: len(study.tables["synthetic"]))


def _pooled_into(study: Study, studies: Sequence[Study]) -> Study:
    if study.people:
        return study
    levels, releases = dict(study.levels), list[Table]()
    for other in (each for each in studies if not each.people):
        labels = {name: _union(levels[name], other.levels.get(name)) for name in levels}
        members, release = (
            _recoded(other.tables[p], other, labels) for p in ("members", "synthetic")
        )
        if _are_equal(members, study.tables["members"]):
            levels, releases = labels, [*releases, release]
    tables = {**study.tables, "synthetic": stack(*releases)}
    return replace(study, tables=tables, levels=levels, file_rows=None, as_released={}, released={})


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


def added_up(games: Sequence[MembershipGame]) -> Iterator[Attack]:
    """Yield each attack once more, with each person's scores combined by Fisher's method."""
    kinds = {kind.name: kind for game in games for kind in game.score()}
    for name, kind in kinds.items():
        played = [game for game in games if any(each.name == name for each in game.score())]
        evidence = np.sum([_by_person(game, name) for game in played], axis=0)
        run = partial(_scores, evidence, games[0])
        yield Attack(f"{name}{ADDED_UP}", kind.knows, kind.title, kind.description, run)


def _by_person(game: MembershipGame, attack: str) -> Floats:
    """Return the log of each scored person's rank, in the order of the real files."""
    order = np.argsort(game.origins[game.knowledge.scored])
    return np.asarray(np.log(shares(game.on_scored(attack)))[order])


def _scores(evidence: Floats, game: MembershipGame, _knowledge: AttackerKnowledge) -> Scores:
    """Every game of the same real tables and seed lists the candidates as this one does."""
    return Scores(evidence[np.argsort(np.argsort(game.origins[game.knowledge.scored]))])
