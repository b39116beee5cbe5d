"""Whether synthetic row i was made from member i, as Hidden Rate assumes."""

import numpy as np
import pandas as pd

from mia_core.base.arrays import Floats, Ints
from mia_core.space.encoding import Encoding, Scale
from mia_core.space.points import Points, distances
from mia_core.tables.table import Table

_ROWS_RANKED = 300
_ROWS_COMPARED = 5_000
# About one shuffled release in 10,000 gets this far by chance.
_DECISIVE_Z = 3.7
# A member's own row ranks at 0.5 among shuffled rows and near 0 among paired ones.
_WORST_MEAN_RANK = 0.35
_NEARER_THAN_NEXT = 0.55
_BLENDED_SPREAD = 0.98


def rows_are_paired(members: Table, synthetic: Table, seed: int) -> bool:
    """Paired rows are nearer to each other than to random rows, and than to the next row.

    The second test tells pairing from two tables that were merely sorted the same way.
    """
    if len(members) != len(synthetic):
        return False
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(members))[:_ROWS_COMPARED]
    # The row before is as good a control as the row after, and exists at the end of the table.
    next_rows = np.where(rows + 1 < len(members), rows + 1, rows - 1)
    encoding = Encoding(members)
    people, own, following = (
        encoding.unrotated(table.take(picked))
        for table, picked in ((members, rows), (synthetic, rows), (synthetic, next_rows))
    )
    if not _stands_out(people, own):
        return False
    if not _stands_out(people, following):
        return True
    each = np.arange(len(rows))
    lead = distances(people, each, following, each) - distances(people, each, own, each)
    wins, contests = int((lead > 0).sum()), int((lead != 0).sum())
    is_decisive = 2 * wins - contests >= _DECISIVE_Z * np.sqrt(contests)
    return bool(is_decisive and wins >= _NEARER_THAN_NEXT * contests)


def _stands_out(people: Points, partners: Points) -> bool:
    """Whether ``partners[i]`` ranks nearer to ``people[i]`` than a shuffle would put it."""
    size = min(len(people), _ROWS_RANKED)
    each: Ints = np.arange(size)
    between = distances(people, np.repeat(each, size), partners, np.tile(each, size))
    ranks: Floats = (pd.DataFrame(between.reshape(size, size)).rank(axis=1).to_numpy() - 1) / (
        size - 1
    )
    # Hoeffding's exact variance of a sum along a random permutation.
    centred = ranks - ranks.mean(axis=0)
    spread = np.sqrt((centred**2).sum() / (size - 1))
    is_decisive = -np.trace(centred) > _DECISIVE_Z * spread
    return bool(is_decisive and np.trace(ranks) / size < _WORST_MEAN_RANK)


def is_blended(members: Table, synthetic: Table) -> bool:
    """Avatars are means of neighbours, so they spread less than the members. Noise spreads more."""
    ratios = [
        scale.apply(synthetic.columns[name]).std()
        for name, values in members.quantities.items()
        if (scale := Scale.fit(values))
    ]
    return bool(ratios and np.median(ratios) < _BLENDED_SPREAD)
