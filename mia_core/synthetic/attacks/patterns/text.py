"""An attack on free text and on text among numbers, by the words and spellings that texts share."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from scipy import sparse

from mia_core.base.arrays import Floats, Ints
from mia_core.base.cores.threads import in_threads, slices
from mia_core.base.i18n import later
from mia_core.base.scikit_learn import IMPORTING
from mia_core.evidence.attack import AttackKind
from mia_core.synthetic.attacks.attack import Attack, Scores
from mia_core.synthetic.attacks.candidates import Candidates
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.ranks import among_equals, shares
from mia_core.tables.table import Study, Written
from mia_core.tables.words import Words

SIMILAR_TEXT = AttackKind(
    "similar_text",
    "population",
    later("Similar text"),
    later("Looks for a text whose words and spelling are closer to the person's than others' are."),
)
Matrix: TypeAlias = "sparse.csr_array[np.float32]"
_NGRAMS = (3, 4)
# The commonest terms are left out until a search takes no more products than this.
_MOST_PRODUCTS = 3e8
_MOST_TEXTS_SCORED, _PAIRS_AT_ONCE = 30_000, 1 << 23


def text_attacks(study: Study, candidates: Candidates, known: Sequence[str]) -> Iterator[Attack]:
    """Yield the attack if the release has text that the attacker knows; all of it by default."""
    columns = []
    for released in study.written:
        is_text = released.part == "synthetic" and released.nature in ("text", "unread")
        if not is_text or (known and released.real not in known):
            continue
        natures = ("unread",) if released.nature == "unread" else ("text", "identifier")
        real = [
            each
            for each in study.written
            if each.part != "synthetic" and each.column == released.real and each.nature in natures
        ]
        columns += [(real, released)] if real else []
    if columns:
        run = partial(_similar_text, columns, candidates, len(study.tables["members"]))
        yield Attack(**vars(SIMILAR_TEXT), run=run)


def _similar_text(
    columns: list[tuple[list[Written], Written]],
    candidates: Candidates,
    members: int,
    knowledge: AttackerKnowledge,
) -> Scores:
    by_column = {
        real[0].column: _scores(*_pooled(real, candidates, members), released, knowledge.scored)
        for real, released in columns
    }
    return Scores(np.log(list(by_column.values())).sum(axis=0), by_column, through="text")


def _pooled(real: list[Written], candidates: Candidates, members: int) -> tuple[pa.Array, Ints]:
    """Return each candidate's distinct texts and whose each is, in the candidates' order."""
    owners = [each.owners + (0 if each.part == "members" else members) for each in real]
    people = np.concatenate(owners)
    places = np.full(1 + max(people.max(), candidates.origins.max()), -1)
    places[candidates.origins] = np.arange(len(candidates.origins))
    texts = pa.concat_arrays([r.texts.cast(pa.large_string()).take(r.codes) for r in real])
    codes = np.asarray(texts.dictionary_encode().indices)
    kept = np.unique(places[people] * len(codes) + codes, return_index=True)[1]
    kept = kept[places[people[kept]] >= 0]
    return texts.take(kept), places[people[kept]]


def _scores(texts: pa.Array, owners: Ints, released: Written, scored: Ints) -> Floats:
    """Return, from 0 to 1, how little the release's closest text beats the candidates'."""
    rows = np.flatnonzero(np.isin(owners, scored))
    ranks = rows - owners.searchsorted(owners[rows])
    rows = np.sort(rows[np.argsort(ranks, kind="stable")[:_MOST_TEXTS_SCORED]])
    if not len(rows):
        return np.full(len(scored), 0.5)
    everything = pa.concat_arrays([texts, released.texts.cast(pa.large_string())])
    leads = np.zeros(len(rows))
    for vectors in _vectors(everything, len(texts), rows):
        leads += _leads(vectors, owners, rows)
    people = scored.searchsorted(owners[rows])
    best = np.ones(len(scored))
    np.minimum.at(best, people, shares(-leads))
    return among_equals(best, np.bincount(people, minlength=len(scored)))


def _vectors(texts: pa.Array, real: int, rows: Ints) -> Iterator[Matrix]:
    """Yield the TF-IDF of words, then of character n-grams, fitted on the first ``real`` texts."""
    with IMPORTING:
        from sklearn.feature_extraction.text import CountVectorizer
        from sklearn.preprocessing import normalize

    words = Words.of(texts)
    if not len(words.ids):
        return
    shape = len(texts), len(words.vocabulary)
    counts = sparse.csr_array(
        (np.ones(len(words.ids), np.float32), (words.texts, words.ids)), shape
    )
    counts.data[:] = 1
    # Words recur, so n-grams are taken from each word once and not from each text.
    vectoriser = CountVectorizer(analyzer="char_wb", ngram_range=_NGRAMS, dtype=np.float32)
    spellings = sparse.csr_array(vectoriser.fit_transform(words.vocabulary.to_pylist()))
    uses = [part.sum(axis=0, dtype=float) for part in (counts[:real], counts[rows], counts)]
    for terms in (sparse.eye_array(shape[1], dtype=np.float32, format="csr"), spellings):
        fitted, scored, everywhere = (each @ terms for each in uses)
        order = np.argsort(everywhere, kind="stable")
        costs = (scored * everywhere)[order].cumsum()
        # Terms that are as common as each other stay or go together.
        too_common = everywhere[order[costs > _MOST_PRODUCTS]].min(initial=np.inf)
        kept = np.flatnonzero(everywhere < too_common)
        if len(kept):
            idf = np.log1p(real / (1 + fitted[kept])).astype(np.float32)
            yield sparse.csr_array(normalize(counts @ (terms[:, kept] * idf).tocsr(), copy=False))


def _leads(vectors: Matrix, owners: Ints, rows: Ints) -> Floats:
    """Return each text's cosine with the closest released one, less that with another person's."""
    real, released = (part.T.tocsr() for part in (vectors[: len(owners)], vectors[len(owners) :]))

    def lead(block: slice) -> Floats:
        own = vectors[rows[block]]
        others = own @ real
        people = np.repeat(owners[rows[block]], np.diff(others.indptr))
        others.data[owners[others.indices] == people] = 0
        return np.asarray(_highest(own @ released) - _highest(others))

    step = max(50, _PAIRS_AT_ONCE // vectors.shape[0])
    # Rounding keeps the order of a sum from breaking ties.
    return np.concatenate(in_threads(lead, slices(len(rows), step))).round(4)


def _highest(matrix: Matrix) -> Floats:
    highest, filled = np.zeros(matrix.shape[0]), np.flatnonzero(np.diff(matrix.indptr))
    if len(filled):
        highest[filled] = np.maximum.reduceat(matrix.data, matrix.indptr[filled])
    return highest
