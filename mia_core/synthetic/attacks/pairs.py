"""An attack on generators that learn how often values occur together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mia_core.base.arrays import Floats, Ints
from mia_core.base.cores.threads import in_threads
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.tables.table import comparable

_MOST_HOLDERS = 10
_MOST_COLUMNS = 25


@attack(
    "candidates",
    later("Rare pairs"),
    later("Looks for pairs of values that few other people have."),
)
def rare_pairs(knowledge: AttackerKnowledge) -> Scores:
    size = len(knowledge.candidates)
    columns = []
    for name, cells in knowledge.candidates.columns.items():
        both = np.concatenate([cells, knowledge.release.columns[name]])
        codes, values = pd.factorize(comparable(both), use_na_sentinel=False)
        # Where single values are already rare, pairs add nothing to `value_reuse`.
        if 1 < len(values) <= len(both) / _MOST_HOLDERS:
            columns.append((codes, len(values)))
    columns = sorted(columns, key=lambda column: -column[1])[:_MOST_COLUMNS]

    each = in_threads(
        lambda start: _evidence(columns[start:], size), range(len(columns) - 1), rows=size
    )
    return Scores(-sum(each, np.zeros(size)))


def _evidence(columns: Sequence[tuple[Ints, int]], size: int) -> Floats:
    """From the first column paired with each of the others. Each comes with its count of levels."""
    (first, first_levels), evidence = columns[0], np.zeros(size)
    for second, levels in columns[1:]:
        pairs, kinds = first * levels + second, first_levels * levels
        if kinds > len(pairs):
            pairs, distinct = pd.factorize(pairs)
            kinds = len(distinct)
        counts = np.bincount(pairs[:size], minlength=kinds)
        rare = np.flatnonzero((counts <= _MOST_HOLDERS)[pairs[:size]])
        holders = counts[pairs[rare]]
        is_released = np.bincount(pairs[size:], minlength=kinds)[pairs[rare]] > 0
        # A pair counts by how much its presence surprises, for that number of holders.
        usual = np.bincount(holders, is_released) / np.maximum(np.bincount(holders), 1)
        evidence[rare] += (is_released - usual[holders]) / holders
    return evidence
