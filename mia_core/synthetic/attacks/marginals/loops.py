"""The compiled loops over tables of counts. A row's cell is ``first * step + second``, out of
``count``, and the first ``real`` rows are the candidates."""

import numpy as np

from mia_core.base.arrays import Floats, Ints
from mia_core.space.compiling import compiled


@compiled
def novel_rows(first: Ints, step: int, second: Ints, count: int, real: int) -> tuple[int, int]:
    """Return how many candidates, then released rows, share a cell with no other candidate."""
    holders, alone, new = np.zeros(count, np.uint8), 0, 0
    for row in range(real):
        cell = np.uint64(first[row] * step + second[row])
        held = holders[cell]
        holders[cell], alone = min(held + 1, 2), alone + (held == 0) - (held == 1)
    for row in range(real, len(first)):
        new += holders[np.uint64(first[row] * step + second[row])] == 0
    return alone, new


@compiled
def renumbered(codes: Ints, count: int) -> tuple[Ints, int]:
    """Return the cells numbered as they first appear, and how many they are."""
    numbers, found, taken = np.zeros(count, np.int32), np.empty(len(codes), np.int64), 0
    for row in range(len(codes)):
        cell = np.uint64(codes[row])
        is_new = numbers[cell] == 0
        taken += is_new
        numbers[cell] += taken * is_new
        found[row] = numbers[cell] - 1
    return found, taken


@compiled
def mean_gains(
    parents: Ints, cells: Ints, count: int, real: int, shares: Floats, noise: float, prior: float
) -> tuple[float, float]:
    """Return how much likelier, in logs, the other candidates' counts make a row than its share
    does: for the candidates, then for the release. The chance is that of `network.py`."""
    given, alike = np.zeros(len(cells), np.int32), np.zeros(count, np.int32)
    for row in range(real):
        given[np.uint64(parents[row])] += 1
        alike[np.uint64(cells[row])] += 1
    totals = np.zeros(2)
    for side, start, end in ((0, 0, real), (1, real, len(cells))):
        product = 1.0
        for row in range(start, end):
            others = alike[np.uint64(cells[row])] - 1 + side + prior * shares[row]
            among = given[np.uint64(parents[row])] - 1 + side + prior
            product *= (1 - noise) * others / (among * shares[row]) + noise
            # One logarithm serves many rows.
            if not 1e-100 < product < 1e100:
                totals[side], product = totals[side] + np.log(product), 1.0
        totals[side] = (totals[side] + np.log(product)) / (end - start)
    return totals[0], totals[1]


@compiled
def add_novelty(
    gains: Floats, steps: Ints, contexts: Ints, order: Ints, real: int, weights: tuple[float, float]
) -> None:
    """Add each row's weight, a candidate's or a released row's, to the bins that it is novel in.

    ``gains`` holds differences, by a bin's first and last step. ``order`` sorts the rows by
    context, then by step, with the candidates first.
    """
    last, start, low = len(gains) - 2, 0, 0
    while start < len(order):
        context, own, end, holders = contexts[order[start]], steps[order[start]], start, 0
        if start and contexts[order[start - 1]] != context:
            low = 0
        while end < len(order) and contexts[order[end]] == context and steps[order[end]] == own:
            holders, end = holders + (order[end] < real), end + 1
        if holders < 2 and own < last:
            following = end
            while (
                following < len(order)
                and order[following] >= real
                and contexts[order[following]] == context
            ):
                following += 1
            is_held = following < len(order) and contexts[order[following]] == context
            high = min(steps[order[following]], last) if is_held else last
            weight = weights[0] if holders else (end - start) * weights[1]
            gains[low, own] += weight
            gains[own + 1, own] -= weight
            gains[low, high] -= weight
            gains[own + 1, high] += weight
        start, low = end, own + 1 if holders else low


@compiled
def best_starts(gains: Floats, cost: float) -> Ints:
    """Return 1 where each of the best bins starts. ``gains`` are those of `add_novelty`."""
    steps = len(gains) - 2
    by_first = np.zeros(steps)
    best, firsts = np.zeros(steps + 1), np.zeros(steps + 1, np.int64)
    for last in range(steps):
        best[last + 1], change = -np.inf, 0.0
        for first in range(steps):
            change += gains[first, last]
            by_first[first] += change
        for first in range(last + 1):
            total = best[first] + by_first[first] - cost
            # Of equal totals the longest bin wins, whatever the rounding.
            if total > best[last + 1] + 1e-9:
                firsts[last + 1], best[last + 1] = first, total
    starts, end = np.zeros(steps, np.int64), steps
    while end:
        end = firsts[end]
        starts[end] = 1
    return starts
