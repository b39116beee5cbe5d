"""An attack on generators that keep each person's pattern of gaps."""

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints, first_rows, group_equal_rows
from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.tables.table import stack

# A pattern that more candidates have says next to nothing about one of them.
_MOST_HOLDERS, _FEWEST_RARE = 5, 10
# A row counts this much less for each gap that differs.
_FADING = 0.1
_PAIRS_AT_ONCE = 1 << 22


@attack(
    "population",
    later("Pattern of gaps"),
    later("Looks for a row that has its empty cells where the person's are."),
)
def gap_pattern(knowledge: AttackerKnowledge) -> Scores | None:
    """Score how common the person's pattern, and those near it, are among the other candidates
    over how common they are in the release."""
    size, both = len(knowledge.candidates), stack(knowledge.candidates, knowledge.release)
    gaps = [np.isnan(c) if c.dtype.kind == "f" else c == 0 for c in both.columns.values()]
    gaps = [cells for cells in gaps if 0 < cells[:size].sum() < size]
    if len(gaps) < 2:
        return None
    patterns = group_equal_rows(gaps, len(both))
    holders, uses = (
        np.bincount(p, minlength=patterns.max() + 1) for p in np.split(patterns, [size])
    )
    if holders[holders <= _MOST_HOLDERS].sum() < _FEWEST_RARE:
        return None
    firsts = first_rows(patterns)
    distinct = np.column_stack([cells[firsts] for cells in gaps]).astype(np.float32)
    scored, places = np.unique(patterns[knowledge.scored], return_inverse=True)
    others, released = _densities(distinct, scored, holders, uses).T
    floor = _FADING ** min(len(gaps), 20)
    return Scores(np.log((others + floor) / (released + floor))[places])


def _densities(patterns: Array, scored: Ints, holders: Ints, uses: Ints) -> Floats:
    """Return, around each scored pattern, the weight of the other candidates and of the release."""
    counts, sizes = np.column_stack([holders, uses]).astype(np.float32), patterns.sum(axis=1)
    fading = (_FADING ** np.minimum(np.arange(patterns.shape[1] + 1), 30)).astype(np.float32)

    def around(block: slice) -> Array:
        own = scored[block]
        differences = sizes[own, None] + sizes - 2 * patterns[own] @ patterns.T
        weights = fading[differences.astype(np.int32)]
        weights[np.arange(len(own)), own] = 0
        return np.asarray(weights @ counts + (counts[own] - [1, 0]))

    return np.vstack(in_threads(around, slices(len(scored), _PAIRS_AT_ONCE // len(patterns))))
