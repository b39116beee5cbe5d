"""Random texts, and an output filter built on them."""

import numpy as np

import mia_core
from mia_core.defences.guard.building import build_index


def texts(count, seed, words=20):
    rng = np.random.default_rng(seed)
    letters = list("abcdefghijklmnopqrstuvwxyzéçœ")
    return [
        " ".join("".join(rng.choice(letters, rng.integers(1, 12))) for _ in range(words))
        for _ in range(count)
    ]


CORPUS = texts(400, 0)
GUARD = mia_core.Guard(build_index(lambda: CORPUS, "corpus").content)
