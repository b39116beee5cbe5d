"""People whose whole set of rows is in the release under one key, whatever its dates."""

import numpy as np
import pandas as pd

from mia_core.base.arrays import Array, Ints
from mia_core.synthetic.copies.near import NearCopies
from mia_core.synthetic.histories.knowledge import RowKnowledge
from mia_core.tables.table import row_identities


def copied_histories(rows: RowKnowledge) -> NearCopies | None:
    """Each row, such as a diagnosis, may be common while the set of them is one person's."""
    names = [name for name in rows.columns if name not in rows.table.times]
    if not (names and rows.has_histories and "synthetic" in rows.table.owners):
        return None
    by_row = rows.by_row()
    kinds = row_identities(
        {"members": by_row.candidates.select(names), "synthetic": by_row.release.select(names)}
    )
    real, released = kinds["members"], rows.table.owners["synthetic"]
    ours = _sets(real, rows.owners, rows.people)
    theirs = _sets(kinds["synthetic"], released, int(released.max()) + 1)
    rarity = -np.log(np.bincount(real)[real] / len(real))
    surprise = np.bincount(rows.owners, rarity, rows.people).astype(float)
    surprise[rows.counts < 2] = 0
    has_twin = pd.Series(ours).duplicated(keep=False).to_numpy()
    copied = surprise * (np.isin(ours, theirs) & ~has_twin)
    tries = len(theirs) / rows.people
    return NearCopies.among(copied, surprise * has_twin, rows.candidates.is_member, tries)


def _sets(kinds: Ints, owners: Ints, people: int) -> Array:
    """A hash of each person's rows, in any order."""
    sums = np.zeros(people, dtype=np.uint64)
    np.add.at(sums, owners, pd.util.hash_array(kinds + 1))
    return sums
