"""Small versions of the usual families of generators. Each is f(members, rng) -> release."""

import itertools
from functools import partial

import numpy as np
import pandas as pd
from scipy import special, stats
from sklearn.neighbors import NearestNeighbors
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import mia_core


def quantities(frame):
    return [name for name in frame.select_dtypes("number") if frame[name].nunique() > 8]


def codes_of(cells):
    return pd.factorize(cells, sort=True, use_na_sentinel=False)[0]


def rounded_like(real, values):
    known = real.dropna()
    decimals = next((d for d in range(4) if np.allclose(known, known.round(d))), 4)
    return np.round(values, decimals)


def standardised(frame):
    numbers = frame[quantities(frame)]
    others = pd.get_dummies(frame.drop(columns=numbers.columns).astype(str), dtype=float)
    return np.hstack([((numbers - numbers.mean()) / numbers.std()).fillna(0), others])


def copula(frame, rng):
    """Quantities are read off 21 quantiles, so that few real values come back."""
    ranks = np.column_stack(
        [stats.rankdata(codes_of(frame[n]) + rng.random(len(frame))) for n in frame]
    )
    correlations = np.corrcoef(special.ndtri(ranks / (len(frame) + 1)).T)
    drawn = special.ndtr(
        rng.multivariate_normal(np.zeros(frame.shape[1]), correlations, len(frame))
    )
    release = {}
    for name, shares in zip(frame, drawn.T, strict=True):
        ordered = frame[name].iloc[np.argsort(codes_of(frame[name]))].to_numpy()
        release[name] = ordered[(shares * len(frame)).astype(int)]
        if name in quantities(frame):
            knots, known = np.linspace(0, 1, 21), frame[name].notna().mean()
            smooth = np.interp(shares / known, knots, frame[name].quantile(knots))
            release[name] = np.where(shares < known, rounded_like(frame[name], smooth), np.nan)
    return pd.DataFrame(release)


def _cells(columns, rows):
    return np.unique(np.column_stack([np.zeros(rows), *columns]), axis=0, return_inverse=True)[1]


def _entropy(columns, rows):
    key = sum(codes * 256**place for place, codes in enumerate(columns)) + np.zeros(rows, int)
    return stats.entropy(np.unique(key, return_counts=True)[1])


def network(frame, rng, parents, bins, equal_width=False, noise=0.0):
    """A greedy Bayesian network on binned columns. ``noise`` is the share of cells drawn alone."""
    rows, codes, edges = len(frame), {}, {}
    for name in frame:
        codes[name] = codes_of(frame[name])
        if name in quantities(frame) and frame[name].nunique() > bins:
            known = frame[name].dropna()
            edges[name] = np.unique(
                np.linspace(known.min(), known.max(), bins + 1)
                if equal_width
                else known.quantile(np.linspace(0, 1, bins + 1))
            )
            inner = np.digitize(frame[name], edges[name][1:-1])
            codes[name] = np.where(frame[name].isna(), len(edges[name]) - 1, inner)
    entropies = {}

    def entropy(*names):
        if (key := frozenset(names)) not in entropies:
            entropies[key] = _entropy([codes[name] for name in names], rows)
        return entropies[key]

    first = rng.choice(list(frame))
    donors = {first: rng.integers(rows, size=rows)}
    while len(donors) < frame.shape[1]:
        given = itertools.combinations(donors, min(parents, len(donors)))
        options = itertools.product([name for name in frame if name not in donors], given)
        child, given = max(
            options, key=lambda o: entropy(o[0]) + entropy(*o[1]) - entropy(o[0], *o[1])
        )
        cells = _cells([np.append(codes[n], codes[n][donors[n]]) for n in given], 2 * rows)
        drawn = _draw_within(cells[:rows], cells[rows:], rng)
        donors[child] = np.where(rng.random(rows) < noise, rng.integers(rows, size=rows), drawn)
    release = {name: frame[name].to_numpy()[donors[name]] for name in frame}
    for name, cuts in edges.items():
        ends, drawn = np.append(cuts, np.nan), codes[name][donors[name]]
        values = ends[drawn] + rng.random(rows) * (ends[drawn + 1] - ends[drawn])
        release[name] = rounded_like(frame[name], values)
    return pd.DataFrame(release)


def _draw_within(real, wanted, rng):
    """For each wanted cell, a real row of that cell, or any row if it is empty."""
    order = np.argsort(real, kind="stable")
    start, end = (real[order].searchsorted(wanted, side) for side in ("left", "right"))
    start, end = np.where(end > start, start, 0), np.where(end > start, end, len(real))
    return order[rng.integers(start, end)]


def cart(frame, rng, leaf):
    """As in synthpop, each column takes a real value from a leaf of a tree on the earlier ones."""
    codes = np.column_stack([codes_of(frame[name]) for name in frame])
    donors = [rng.integers(len(frame), size=len(frame))]
    for place, name in list(enumerate(frame))[1:]:
        kind = DecisionTreeRegressor if name in quantities(frame) else DecisionTreeClassifier
        tree = kind(min_samples_leaf=leaf, random_state=0).fit(codes[:, :place], codes[:, place])
        so_far = np.column_stack([codes[rows, n] for n, rows in enumerate(donors)])
        donors.append(_draw_within(tree.apply(codes[:, :place]), tree.apply(so_far), rng))
    return pd.DataFrame({n: frame[n].to_numpy()[r] for n, r in zip(frame, donors, strict=True)})


def smote(frame, rng):
    near = NearestNeighbors(n_neighbors=5).fit(standardised(frame)).kneighbors()[1]
    rows = rng.integers(len(frame), size=len(frame))
    others, steps = near[rows, rng.integers(5, size=len(rows))], rng.random(len(rows))
    release = frame.iloc[np.where(steps < 0.5, rows, others)].reset_index(drop=True)
    for name in quantities(frame):
        ours, theirs = frame[name].to_numpy()[rows], frame[name].to_numpy()[others]
        release[name] = rounded_like(frame[name], ours + steps * (theirs - ours))
    return release


def noise(frame, rng, deviations=0.3):
    blurred = {
        name: rounded_like(frame[name], rng.normal(frame[name], deviations * frame[name].std()))
        for name in quantities(frame)
    }
    return frame.assign(**blurred).sample(frac=1, random_state=rng)


def microaggregation(frame, rng, size=5):
    """Groups are formed around the row that is farthest from the centre, as MDAV does."""
    points, groups = standardised(frame), np.full(len(frame), -1)
    while len(left := np.flatnonzero(groups < 0)):
        farthest = points[left][((points[left] - points[left].mean(axis=0)) ** 2).sum(1).argmax()]
        order = np.argsort(((points[left] - farthest) ** 2).sum(axis=1))
        groups[left[order[: size if len(left) >= 2 * size else None]]] = groups.max() + 1
    release = frame.iloc[_draw_within(groups, np.unique(groups), rng)[groups]].reset_index(
        drop=True
    )
    for name in quantities(frame):
        means = frame[name].groupby(groups).transform("mean").to_numpy()
        release[name] = rounded_like(frame[name], means)
    return release.sample(frac=1, random_state=rng)


def avatars(frame, rng, k=20):
    return mia_core.make_avatars(frame, k, seed=int(rng.integers(1_000)))


GENERATORS = {
    "copula": copula,
    "network, 1 parent": partial(network, parents=1, bins=20),
    "network, 2 parents": partial(network, parents=2, bins=20, equal_width=True),
    "network, 3 parents": partial(network, parents=3, bins=8),
    "network, 3 parents, noisy": partial(network, parents=3, bins=14, noise=0.2),
    "CART, leaves of 5": partial(cart, leaf=5),
    "CART, leaves of 50": partial(cart, leaf=50),
    "SMOTE": smote,
    "noise": noise,
    "microaggregation": microaggregation,
    "avatars": avatars,
}
