"""Whether a released column is a members' column rewritten in a way that was not undone.

No one-to-one rewriting changes how often each value occurs. This looks at the members alone, so
it never shapes an attack: it can only withhold a pass.
"""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from mia_core.base.arrays import Array, Floats
from mia_core.tables.cells import Cells
from mia_core.tables.matching.counts import Counts

# So many different counts do not agree by chance.
_DISTINCT_COUNTS = 8
# Nor do so many turns in the spacing of sorted values, which any smooth change keeps.
_FEWEST_TURNS, _MOST_TURNS = 40, 400
_AGREEMENT = 0.9
# Nor does every column of a table of this width.
_FEWEST_COLUMNS = 4


def rewritten_copies(released: Mapping[str, Cells], members: Mapping[str, Cells]) -> set[str]:
    if not released or len(next(iter(released.values()))) != len(next(iter(members.values()))):
        return set()
    ours: defaultdict[bytes, list[Floats]] = defaultdict(list)
    for cells in members.values():
        counts, turns = _fingerprint(cells)
        ours[counts.tobytes()].append(turns)
    alike, copies = set(), set()
    for name, cells in released.items():
        counts, turns = _fingerprint(cells)
        if twins := ours.get(counts.tobytes()):
            alike.add(name)
            if len(np.unique(counts)) >= _DISTINCT_COUNTS or _turn_alike(turns, np.array(twins)):
                copies.add(name)
            elif counts[-1] == 1:
                alike.remove(name)
    return alike if len(alike) >= max(_FEWEST_COLUMNS, 0.75 * len(released)) else copies


def hold_same_values(members: Array, released: Array) -> bool:
    """Rounding may break a few ties the other way."""
    if len(members) != len(released):
        return False
    is_same = np.isclose(np.sort(members), np.sort(released), rtol=1e-9, atol=0, equal_nan=True)
    return bool(is_same.mean() >= (0.95 if members.dtype.kind == "f" else 1))


def _fingerprint(cells: Cells) -> tuple[Array, Floats]:
    """Sorted counts; and whether each space between values exceeds the last, from both ends."""
    if cells.floats is None:
        counts, numbers = cells.counts, cells.numbers.values("point")
        values = np.unique(numbers[np.isfinite(numbers)])
    else:
        found = Counts.of(cells.floats)
        counts, values = np.append(found.counts, found.gaps), found.values
        values = values[np.isfinite(values)]
    turns = np.zeros((2, _MOST_TURNS))
    for side, ordered in enumerate((values, values[::-1])):
        spaces = abs(np.diff(ordered[: _MOST_TURNS + 2]))
        signs = (spaces[1:] > 1.2 * spaces[:-1]) * 1.0 - (1.2 * spaces[1:] < spaces[:-1])
        turns[side, : len(signs)] = signs
    return np.sort(counts[counts > 0]).astype(np.int64), turns


def _turn_alike(turns: Floats, others: Floats) -> bool:
    others = others.reshape(-1, _MOST_TURNS)
    both = abs(others) @ abs(turns[0])
    agreeing = (both + others @ turns[0]) / 2
    return bool(((both >= _FEWEST_TURNS) & (agreeing >= _AGREEMENT * both)).any())
