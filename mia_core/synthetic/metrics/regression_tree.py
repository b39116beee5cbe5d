"""A regression tree (CART), grown a level at a time over rows that are sorted once.

It is scikit-learn's, which takes longer to load and to set up than a small table takes to fit.
"""

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.space.compiling import compiled


@compiled
def predict(
    features: Array,
    orders: Ints,
    values: Floats,
    is_fitted: Mask,
    sizes: tuple[int, int],
    seed: int,
) -> Floats:
    """Return each row's guess. ``sizes`` are a leaf's fewest rows, and the features a node tries.

    ``features`` has a line for each feature, and each line of ``orders`` sorts its fitted rows.
    """
    np.random.seed(seed)  # noqa: NPY002
    (fewest, tried), width, length = sizes, len(features), orders.shape[1]
    nodes, guesses, drawn, count = np.zeros(len(values), np.int64), values * 0, np.arange(width), 1
    queue = np.empty(length, np.int64)
    while count:
        # For each node of this level: its rows, their sum, and that of their squares.
        whole, is_tried = np.zeros((count, 3)), np.zeros((width, count + 1), np.bool_)
        for row in range(len(values)):
            if is_fitted[row] and nodes[row] >= 0:
                whole[nodes[row], 0] += 1
                whole[nodes[row], 1] += values[row]
                whole[nodes[row], 2] += values[row] ** 2
        for node in range(count):
            rows, total, squares = whole[node, 0], whole[node, 1], whole[node, 2]
            for place in range(tried if rows >= 2 * fewest and rows * squares > total**2 else 0):
                other = place + int(np.random.random() * (width - place))  # noqa: NPY002
                drawn[place], drawn[other] = drawn[other], drawn[place]
                is_tried[drawn[place], node + 1] = True
        best, gains, cuts, kept = np.full(count, -1), np.full(count, -1.0), np.zeros(count), 0
        for feature in range(width):
            # The rows so far, their sum, and the last one's cell.
            left, kept, asked = np.zeros((count, 3)), 0, 0
            # Rows that have reached a leaf are dropped. Neither choice takes a branch.
            for place in range(length):
                row = queue[asked] = orders[feature, kept] = orders[feature, place]
                node = nodes[np.uint64(row)]
                kept, asked = kept + (node >= 0), asked + is_tried[feature, np.uint64(node + 1)]
            for place in range(asked):
                row = queue[place]
                node = nodes[row]
                cell, rows, total = features[feature, row], left[node, 0], left[node, 1]
                if min(rows, whole[node, 0] - rows) >= fewest and cell > left[node, 2]:
                    gain = total**2 / rows + (whole[node, 1] - total) ** 2 / (whole[node, 0] - rows)
                    if gain > gains[node]:
                        best[node], gains[node] = feature, gain
                        cuts[node] = (left[node, 2] + cell) / 2
                left[node, 0], left[node, 1], left[node, 2] = rows + 1, total + values[row], cell
        children, length = np.zeros(count, np.int64), kept
        count = 0
        for node in range(len(children)):
            children[node], count = count, count + 2 * (best[node] >= 0)
        for row in range(len(values)):
            node = nodes[row]
            if node >= 0 and best[node] >= 0:
                nodes[row] = children[node] + (features[best[node], row] > cuts[node])
            elif node >= 0:
                guesses[row], nodes[row] = whole[node, 1] / whole[node, 0], -1
    return guesses
