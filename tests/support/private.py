"""Generators whose differential privacy is known."""

import numpy as np
import pandas as pd


def laplace_histogram(members, domain, epsilon, seed):
    """Return rows for noisy counts of every cell of a fixed domain. One person moves one count."""
    cells = pd.MultiIndex.from_product(domain.values(), names=list(domain))
    counts = members.groupby(list(domain)).size().reindex(cells, fill_value=0).to_numpy()
    rng = np.random.default_rng(seed)
    noisy = np.round(counts + rng.laplace(0, 1 / epsilon, len(cells))).clip(0).astype(int)
    return cells.repeat(noisy).to_frame(index=False).sample(frac=1, random_state=rng)


def on_domain(rows, domain, seed):
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: rng.choice(levels, rows) for name, levels in domain.items()})


DOMAIN = {
    name: [f"{name}{n}" for n in range(size)]
    for name, size in zip("abcd", (8, 8, 6, 5), strict=True)
}
