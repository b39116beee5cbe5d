"""Conditions written from the release alone, which fit one person among all the candidates."""

import math
from itertools import combinations

import numpy as np
import pandas as pd

from mia_core.base.arrays import Ints, Mask, first_rows, group_equal_rows
from mia_core.base.cores.threads import in_threads
from mia_core.space.encoding import Encoding
from mia_core.space.neighbours import nearest, nearest_others
from mia_core.synthetic.criteria.attempt import Attempt, Setting, Successes
from mia_core.tables.checks.repeats import first_row_of_person
from mia_core.tables.table import Table, comparable

# The budget. Around each released row go regions of these radii, as shares of its mean distance to
# the next five rows. It also gives conditions on its three rarest values, and on their pairs.
RADII = np.array([0.2, 0.35, 0.5, 0.65, 0.8])
SPACING_ROWS, RAREST = 5, 3
CONDITIONS_A_ROW = len(RADII) + RAREST + math.comb(RAREST, 2)
# A person could lie in the region of a farther row too, but seldom does.
_REGIONS_A_PERSON = 2


def single_out(setting: Setting) -> dict[Attempt, Successes]:
    real, release = (table.select(setting.expand(setting.known)) for table in setting.space.tables)
    release = release.take(first_rows(group_equal_rows(release.columns.values(), len(release))))
    # A person who is listed twice is no less alone.
    people, places = np.unique(first_row_of_person(setting.space.tables[0]), return_inverse=True)
    real, targets = real.take(people) if len(people) < len(real) else real, places[setting.targets]
    found = {"region": _by_region(real, release, targets)} | _by_values(real, release, targets)
    return {Attempt(method): Successes(setting.targets, hit) for method, hit in found.items()}


def _by_region(real: Table, release: Table, targets: Ints) -> Mask:
    if len(release) < 2:
        return np.zeros(len(targets), dtype=bool)
    encoding = Encoding(release)
    released, people = encoding.unrotated(release), encoding.unrotated(real)
    near = nearest(people.take(targets), released, _REGIONS_A_PERSON)
    centres, places = np.unique(near.rows, return_inverse=True)
    spacing = nearest_others(released, SPACING_ROWS, centres).distances.mean(axis=1)
    radii = spacing[places, None] * RADII
    is_inside, second = near.distances[..., None] < radii, np.zeros(len(centres))
    # Only a region that holds a target needs a look at who else is in it.
    if len(used := np.unique(places[is_inside.any(axis=2)])):
        second[used] = nearest(released.take(centres[used]), people, 2).distances[:, 1]
    return np.asarray((is_inside & (second[places, None] >= radii)).any(axis=(1, 2)))


def _by_values(real: Table, release: Table, targets: Ints) -> dict[str, Mask]:
    def encode(name: str) -> Ints:
        both = np.append(release.columns[name], real.columns[name])
        return pd.factorize(comparable(both), use_na_sentinel=False)[0].astype(np.int32)

    codes, size = np.array(in_threads(encode, release.columns, rows=len(real))), len(release)
    counts = [np.bincount(column[:size]) for column in codes]
    # Of values that are as rare, one from a column of many values is less likely to be shared.
    rarity = np.array([n[c[:size]] + 1 / len(n) for n, c in zip(counts, codes, strict=True)])
    rarest = np.argsort(rarity, axis=0, kind="stable")[:RAREST]
    real_codes, found = codes[:, size:], {}

    def keys(of: Ints, first: int, second: int, rows: Ints | slice) -> "pd.Index[int]":
        both: Ints = of[first, rows].astype(np.int64) * codes.shape[1] + of[second, rows]
        return pd.Index(both)

    for method, width in (("value", 1), ("pair", 2))[: len(rarest)]:
        is_alone = np.zeros(len(real), dtype=bool)
        # One entry for each condition: its first and last column, as one number.
        chosen = np.hstack([np.sort(rows, axis=0) for rows in combinations(rarest, width)])
        places = chosen[0] * len(codes) + chosen[-1]
        order = np.argsort(places)
        for entries in np.split(order, np.flatnonzero(np.diff(places[order])) + 1):
            columns = divmod(int(places[entries[0]]), len(codes))
            wanted = keys(real_codes, *columns, targets)
            if len(met := wanted[wanted.isin(keys(codes, *columns, entries % size))]):
                everyone = keys(real_codes, *columns, slice(None))
                fitting = np.flatnonzero(everyone.isin(met))
                is_alone[fitting[~everyone[fitting].duplicated(keep=False)]] = True
        found[method] = is_alone[targets]
    return found
