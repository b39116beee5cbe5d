"""The output filter."""

import functools
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

import numpy as np

from mia_core.base.options import check_text
from mia_core.defences.guard.index import LONGEST_RUN, Index, folded_words
from mia_core.tables.reading.read import Upload, reporting_unreadable

_STARTS_AT_ONCE = 2_000
# As a reply in JSON spells its line breaks and accents.
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|[nrt])")

Arguments = ParamSpec("Arguments")


class Guard:
    """Blocks replies that copy the corpus of an index made by `mia guard build`.

    Its answers reveal what the corpus holds, so protect the index as you do the corpus.
    """

    def __init__(self, index: str | os.PathLike[str] | Upload | bytearray) -> None:
        if isinstance(index, bytearray):
            self._index = Index.read(index, "index")
        elif isinstance(index, Upload):
            self._index = Index.read(index.content, index.name)
        else:
            path = Path(index)
            with reporting_unreadable(path):
                self._index = Index.read(path.read_bytes(), path.name)

    def blocks(self, text: str) -> bool:
        """Whether the text holds a run of the corpus, in any case, spacing or Unicode form."""
        check_text("text", text)
        unescaped = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", text)
        return any(map(self._holds_a_run, {text, unescaped}))

    def _holds_a_run(self, text: str) -> bool:
        letters, lengths = "".join(folded_words(text)), np.array(self._index.header.lengths)
        for start in range(0, len(letters), _STARTS_AT_ONCE):
            part = letters[start : start + _STARTS_AT_ONCE + LONGEST_RUN]
            ends = np.arange(min(len(part), _STARTS_AT_ONCE))[:, None] + lengths
            starts, which = np.nonzero(ends <= len(part))
            if self._index.holds_any(part, starts, lengths[which]):
                return True
        return False

    def wrap(
        self, reply: Callable[Arguments, str], refusal: str = "[blocked]"
    ) -> Callable[Arguments, str]:
        """The same function, answering ``refusal`` in place of a reply that is blocked."""

        @functools.wraps(reply)
        def guarded(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> str:
            text = reply(*arguments, **keywords)
            return refusal if self.blocks(text) else text

        return guarded
