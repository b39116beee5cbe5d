"""Guessing one column of a person from the others, with the release's help."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mia_core.base.arrays import Array, Floats, Ints, Mask
from mia_core.base.cores.threads import in_threads
from mia_core.space.encoding import MOST_DENSE_LEVELS
from mia_core.space.neighbours import nearest
from mia_core.space.ranks import FITTED, OTHER
from mia_core.synthetic.criteria.attempt import Attempt, Setting, Successes

# A guess of a quantity is right within this many percentiles of the real people.
TOLERANCE = 5
# A level that at most this share of people hold is rare; so are a quantity's two ends together.
RARE_SHARE = 0.1
MOST_MODELS, MOST_TRAINING_ROWS = 30, 10_000
_MOST_RARE_TARGETS = 2_000
# With more columns to guess, one search serves several: it leaves them all out.
_SEARCHES, _SHORTLIST = 5, 20
_TREES = 5
# The trees take ranks as whole numbers of so many steps.
_STEPS = 1 << 24
_GAP = -1.0


def infer(setting: Setting, sensitive: tuple[str, ...]) -> dict[Attempt, Successes]:
    """Guess all that the attacker does not know, or else each column in turn.

    The ``sensitive`` columns are guessed as well, and their rare values apart.
    """
    unknown = tuple(name for name in setting.columns if name not in setting.known)
    found = _guess(setting, unknown or setting.known, {})
    if sensitive:
        each = ((name, _rare_rows(setting, name)) for name in setting.expand(sensitive))
        more = _guess(setting, sensitive, {name: rows for name, rows in each if len(rows)})
        found |= {replace(a, added=True): tried for a, tried in more.items() if a not in found}
    return found


def _guess(
    setting: Setting, columns: tuple[str, ...], rare: dict[str, Ints]
) -> dict[Attempt, Successes]:
    secrets = [name for name in columns if set(setting.known) - {name}]
    rows = np.unique(np.concatenate([setting.targets, *rare.values()]))
    found = {}
    for method, guess in (("nearest_row", _by_nearest_row), ("model", _by_model)):
        for name, guesses in guess(setting, secrets, rows):
            is_right = _is_right(setting, name, rows, guesses)
            for is_rare, tried in ((False, setting.targets), (True, rare.get(name))):
                if tried is not None:
                    succeeded = is_right[rows.searchsorted(tried)]
                    found[Attempt(method, (name,), is_rare)] = Successes(tried, succeeded)
    return found


def _values(setting: Setting, name: str, side: int, rows: Ints) -> Array:
    """Return a column's ranks, with gaps set apart, or the codes of its levels."""
    cells = setting.space.tables[side].columns[name][rows]
    if cells.dtype.kind == "i":
        return cells
    ranks = setting.space.ranks[name][side][rows] if name in setting.space.ranks else 0
    return np.where(np.isnan(cells), _GAP, ranks)


def _is_right(setting: Setting, name: str, rows: Ints, guesses: Array) -> Mask:
    return np.asarray(abs(_values(setting, name, FITTED, rows) - guesses) <= TOLERANCE / 100 + 1e-9)


def _rare_rows(setting: Setting, name: str) -> Ints:
    values = _values(setting, name, FITTED, np.arange(len(setting.space.tables[FITTED])))
    if values.dtype.kind == "i":
        # Code 0 is the gap.
        is_rare = (values > 0) & (np.bincount(values)[values] <= RARE_SHARE * len(values))
    else:
        is_rare = (values != _GAP) & (abs(values - 0.5) >= 0.5 - RARE_SHARE / 2)
    # The candidates are shuffled, so the first are a random draw.
    return np.flatnonzero(is_rare)[:_MOST_RARE_TARGETS]


def _by_nearest_row(
    setting: Setting, secrets: list[str], rows: Ints
) -> Iterator[tuple[str, Array]]:
    space, among = setting.space, [name for name in secrets if name in setting.known]
    groups = [among[start::_SEARCHES] for start in range(_SEARCHES)]
    for group in filter(None, [*groups, [name for name in secrets if name not in among]]):
        left_out = [name for name in group if name in among]
        searched = setting.expand([name for name in setting.known if name not in left_out])
        people, released = space.points(FITTED, searched, rows), space.points(OTHER, searched)
        near = nearest(people, released, _SHORTLIST if len(left_out) > 1 else 1)
        del people, released

        def gaps(sources: list[str], shortlist: Ints = near.rows) -> Floats:
            each = (
                space.squared_gaps(n, rows[:, None], shortlist) for n in setting.expand(sources)
            )
            return sum(each, np.zeros(shortlist.shape))

        squares = near.distances**2 + gaps(left_out)
        for secret in group:
            # Rounding keeps the secret's last digits from settling a tie.
            best = (squares - gaps([secret] if left_out else [])).round(8).argmin(axis=1)
            for name in setting.columns[secret]:
                yield name, _values(setting, name, OTHER, near.rows[np.arange(len(rows)), best])


def _by_model(setting: Setting, secrets: list[str], rows: Ints) -> list[tuple[str, Array]]:
    """Guess with trees grown to the end, which remember all that the release does."""
    from mia_core.synthetic.criteria.random_tree import predict

    space, rng = setting.space, np.random.default_rng([setting.seed, 8])
    trained = rng.permutation(len(space.tables[OTHER]))[:MOST_TRAINING_ROWS]
    columns = [(secret, name) for secret in secrets for name in setting.columns[secret]]
    drawn = sorted(rng.permutation(len(columns))[:MOST_MODELS])
    seed = int(rng.integers(2**31))

    def features_of(source: str) -> Array:
        """Return a line for each feature. The first axis of a space is only there to be one."""
        sides = (OTHER, trained), (FITTED, rows)
        both = [space.points(side, setting.columns[source], at).coordinates for side, at in sides]
        return np.ascontiguousarray(np.vstack(both)[:, 1:].T * _STEPS, np.int32)

    lines = {source: features_of(source) for source in setting.known} if drawn else {}

    def guess(column: tuple[str, str]) -> tuple[str, Array] | None:
        secret, name = column
        values = _values(setting, name, OTHER, trained)
        levels, classes = np.unique(values, return_inverse=True)
        is_category = values.dtype.kind == "i"
        if is_category and len(levels) > MOST_DENSE_LEVELS:
            return None
        features = np.vstack([lines[other] for other in setting.known if other != secret])
        if len(levels) == 1:
            return name, levels.repeat(len(rows))
        if is_category:
            trees = (
                predict(features, classes, np.ones_like(classes), seed + n) for n in range(_TREES)
            )
            votes = levels[np.array(list(trees), dtype=int)]
        else:
            one = np.zeros_like(classes), (values * _STEPS).astype(np.int64)
            votes = np.array([predict(features, *one, seed + n) for n in range(_TREES)]) / _STEPS
        # The guess that the most trees agree with.
        support = (abs(votes[:, None] - votes) <= TOLERANCE / 100).sum(axis=0)
        return name, votes[support.argmax(axis=0), np.arange(len(rows))]

    return list(filter(None, in_threads(guess, [columns[place] for place in drawn])))
