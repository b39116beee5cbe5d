"""Streams a corpus into an index: once to size it, once to fill it."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.errors import ChoiceNeeded, InputError
from mia_core.base.options import DEFAULT_FALSE_ALARMS, DEFAULT_RUN_WORDS, check_number, check_whole
from mia_core.defences.guard.index import FORMAT, LONGEST_RUN, Header, Index, folded_words
from mia_core.texts.stream import TextFile

# The false-alarm rate is that of a reply of this many letters.
REPLY_LETTERS = 1_000
# A shorter secret would turn up by chance, across the spaces of ordinary text.
_SHORTEST_SECRET = 6
_LETTERS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Built:
    content: bytearray
    texts: int
    # Texts of fewer words than a run, which are not blocked on their own.
    short_texts: int
    runs: int


def build_index(
    corpus: Callable[[], Iterable[str]],
    file: str,
    *,
    words: int = DEFAULT_RUN_WORDS,
    false_alarm_rate: float = DEFAULT_FALSE_ALARMS,
    secrets: Sequence[str] = (),
    are_lines: Callable[[], bool] = bool,
    seed: int = 0,
) -> Built:
    """``corpus`` is called twice. If its texts ``are_lines``, runs go on over the line ends."""
    check_whole("words", words, 3, 50)
    check_number("false_alarm_rate", false_alarm_rate, 1e-12, 0.5)
    counts = {"texts": 0, "short_texts": 0}
    key, lengths, runs = hashlib.sha256(str(seed).encode()), set[int](), 0
    for letters, _starts, found in _batches(corpus(), words, secrets, are_lines, counts):
        key.update(letters.encode())
        lengths.update(np.unique(found).tolist())
        runs += len(found)
    if not runs:
        raise ChoiceNeeded(
            "{file} has no text of {words} words or more. Check the file, or add a list of short "
            "secrets.",
            file=file,
            words=words,
        ).of("secrets")
    probes = math.ceil(math.log2(REPLY_LETTERS * len(lengths) / false_alarm_rate))
    # The extra bytes keep a tiny filter from filling up by bad luck.
    size = math.ceil(runs * probes / math.log(2) / 8) + 1024
    header = Header(
        FORMAT, words, false_alarm_rate, key.hexdigest()[:32], size, probes, (*sorted(lengths),)
    )
    index, again = Index.empty(header), hashlib.sha256(str(seed).encode())
    for batch in _batches(corpus(), words, secrets, are_lines, dict(counts)):
        again.update(batch[0].encode())
        index.add(*batch)
    if again.digest() != key.digest():
        raise InputError(
            "{file} changed between two readings. Give a file that stays as it is, not a pipe.",
            file=file,
        )
    index.seal()
    assert isinstance(index.content, bytearray)
    return Built(index.content, runs=runs, **counts)


def build_from_file(corpus: TextFile, secrets: TextFile | None = None, **options: float) -> Built:
    listed = []
    for record in (record for record in secrets or () if record.text.strip()):
        listed.append("".join(folded_words(record.text)))
        if secrets and len(listed[-1]) < _SHORTEST_SECRET:
            raise InputError(
                "In {file}, the secret on line {line} has under {least} letters or digits, and "
                "would block ordinary text. Add the words around it, or remove it.",
                file=secrets.name,
                line=record.line,
                least=_SHORTEST_SECRET,
            )
    return build_index(
        lambda: (record.text for record in corpus),
        corpus.name,
        secrets=listed,
        are_lines=lambda: corpus.layout == "lines",
        **options,  # type: ignore[arg-type]
    )


def _batches(
    texts: Iterable[str],
    words: int,
    secrets: Sequence[str],
    are_lines: Callable[[], bool],
    counts: dict[str, int],
) -> Iterator[tuple[str, Ints, Ints]]:
    """Letters without their spaces, and the start and length of each run of words in them."""
    pieces: list[str] = []
    firsts: list[int] = []
    letters, tail = 0, list[str]()
    for text in texts:
        own = folded_words(text)
        counts["texts"] += bool(own)
        counts["short_texts"] += 0 < len(own) < words
        found = tail + own if own and are_lines() else own
        tail = found[1 - words :]
        firsts += range(len(pieces), len(pieces) + len(found) - words + 1)
        pieces += found
        if (letters := letters + sum(map(len, found))) > _LETTERS_AT_ONCE:
            yield _runs(pieces, firsts, words)
            pieces, firsts, letters = [], [], 0
    yield _runs(pieces, firsts, words)
    yield _runs(secrets, range(len(secrets)), 1)


def _runs(pieces: Sequence[str], firsts: Sequence[int], words: int) -> tuple[str, Ints, Ints]:
    edges, first = np.cumsum([0, *map(len, pieces)]), np.array(firsts, dtype=np.int64)
    return (
        "".join(pieces),
        edges[first],
        np.minimum(edges[first + words] - edges[first], LONGEST_RUN),
    )
