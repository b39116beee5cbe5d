"""An attack on generators that learn how often values occur together."""

from itertools import combinations

import numpy as np
import pandas as pd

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

    evidence = np.zeros(size)
    for (first, _), (second, levels) in combinations(columns, 2):
        pairs, kinds = first * levels + second, (first.max() + 1) * levels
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
    return Scores(-evidence)
