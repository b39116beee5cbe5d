"""An extremely randomised tree (Geurts, Ernst and Wehenkel), grown to the end.

It is scikit-learn's `ExtraTree`, but grows only the branches that some asked row follows.
"""

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints
from mia_core.space.compiling import compiled, inlined


@compiled
def predict(features: Array, classes: Ints, values: Ints, seed: int) -> Floats:
    """Return a guess for each asked row. A category has ``values`` of 1; a quantity, one class.

    ``features`` has a line for each feature, and a column for each training row, then asked row.
    All are whole numbers, which add up alike in any order, so that the loops can use vectors.
    """
    np.random.seed(seed)  # noqa: NPY002
    size, kinds = len(values), classes.max() + 1
    rows, drawn = np.arange(features.shape[1]).astype(np.uint32), np.arange(len(features))
    guesses, cells = np.empty(len(rows) - size), np.empty(size, np.int32)
    own_classes, own_values = np.empty(size, np.uint32), np.empty(size, np.int32)
    totals, left = np.empty(kinds, np.int64), np.empty(kinds, np.int64)
    pending = [(0, size, size, len(rows))]
    while pending:
        start, end, first, last = pending.pop()
        seen, asked, is_mixed = rows[start:end], rows[first:last], False
        for kind in range(kinds):
            totals[kind] = 0
        for place in range(len(seen)):
            own_classes[place], own_values[place] = classes[seen[place]], values[seen[place]]
            totals[own_classes[place]] += own_values[place]
            is_mixed |= (own_classes[place] != own_classes[0]) | (
                own_values[place] != own_values[0]
            )
        best, best_cut, best_gain = -1, np.int32(0), -1.0
        for tried in range(len(drawn) if is_mixed else 0):
            if best >= 0 and (tried + 1) ** 2 > len(drawn):
                break
            other = tried + int(np.random.random() * (len(drawn) - tried))  # noqa: NPY002
            drawn[tried], drawn[other] = drawn[other], drawn[tried]
            feature = np.uint64(drawn[tried])
            low = high = features[feature, seen[0]]
            for place in range(len(seen)):
                cells[place] = cell = features[feature, seen[place]]
                low, high = min(low, cell), max(high, cell)
            if low == high:
                continue
            cut = np.int32(low + np.random.random() * (high - low))  # noqa: NPY002
            count, total, gain = 0, 0, 0.0
            for place in range(len(seen)):
                is_left = cells[place] <= cut
                count, total = count + is_left, total + (own_values[place] if is_left else 0)
            for kind in range(kinds):
                left[kind] = total * (kinds == 1)
            for place in range(len(seen) if kinds > 1 else 0):
                left[own_classes[place]] += cells[place] <= cut
            # The fall in variance, or in Gini's impurity, less a constant.
            for kind in range(kinds):
                inside, outside = float(left[kind]), float(totals[kind] - left[kind])
                gain += inside**2 / count + outside**2 / (len(seen) - count)
            if gain > best_gain:
                best, best_cut, best_gain = drawn[tried], cut, gain
        if best < 0:
            for row in asked:
                guesses[row - size] = totals.argmax() if kinds > 1 else totals[0] / len(seen)
            continue
        middle = start + _part(seen, features[best], best_cut)
        between = first + _part(asked, features[best], best_cut)
        if first < between:
            pending.append((start, middle, first, between))
        if between < last:
            pending.append((middle, end, between, last))
    return guesses


@inlined
def _part(rows: Array, line: Array, cut: np.int32) -> int:
    """Move the rows up to the cut to the front, and return their number."""
    count = 0
    for place in range(len(rows)):
        row = rows[place]
        rows[place], rows[count] = rows[count], row
        count += line[row] <= cut
    return count
