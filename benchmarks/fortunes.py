"""Short English texts for the language-model benchmarks, from Debian's `fortunes` package."""

import os
from pathlib import Path

import numpy as np

from mia_core.demo.canaries import canaries
from mia_core.texts.words import words

FOLDER = Path(os.environ.get("MIA_FORTUNES", "/usr/share/games/fortunes"))
TOPICS = ("people", "work", "wisdom", "science", "politics", "cookie", "computers", "literature")
REPEATS = (16, 4, 1, 0)


def fortunes(topics=TOPICS, seed=0, lengths=range(80, 200)):
    """Different texts, shuffled."""
    if not FOLDER.is_dir():
        raise SystemExit("Install Debian's `fortunes`, or set MIA_FORTUNES to its folder.")
    entries = (
        " ".join(entry.split())
        for topic in topics
        for entry in (FOLDER / topic).read_text(encoding="utf-8").split("\n%\n")
    )
    kept = {" ".join(words(t)): t for t in entries if len(t) in lengths and t.isprintable()}
    return np.random.default_rng(seed).permutation(list(kept.values())).tolist()


def sets_with_canaries(size=300):
    """Members, holdout, and three canaries for each number of repeats; 0 is the control."""
    texts, secrets = fortunes(), canaries(3 * len(REPEATS), np.random.default_rng(0))
    planted = {times: secrets[3 * n : 3 * n + 3] for n, times in enumerate(REPEATS)}
    members = texts[:size] + [text for times, found in planted.items() for text in found * times]
    return members, texts[size : 2 * size] + planted[0], planted
