"""Noise and rounding on what a model answers."""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from mia_core.base.arrays import Floats
from mia_core.base.errors import InputError
from mia_core.base.options import check_number, check_text, check_whole


class Randomiser:
    """Blurs a model's answers. Keep ``key`` secret: whoever has it can subtract the noise.

    The noise follows from the key and the query, so asking again gives the same answer and cannot
    average it away. ``noise`` is its standard deviation; ``decimals`` rounds after it.
    """

    def __init__(
        self, key: str | bytes, *, noise: float = 0.0, decimals: int | None = None
    ) -> None:
        self._key = hashlib.sha256(
            key if isinstance(key, bytes) else check_text("key", key).encode()
        ).digest()
        self._noise = check_number("noise", noise, 0, 10)
        self._decimals = None if decimals is None else check_whole("decimals", decimals, 0)

    def probabilities(self, queries: Any, probabilities: Any) -> Floats:
        """A classifier's probabilities, one row for each row of ``queries``. Each sums to 1."""
        rows, found = pd.DataFrame(queries), np.asarray(probabilities, dtype=float)
        if found.ndim != 2 or len(rows) != len(found):
            raise InputError("Give one row of probabilities for each query.")
        # 1 and 1.0 are the same query.
        rows = rows.apply(lambda c: c.astype(float) + 0.0 if c.dtype.kind in "iufb" else c)
        hashes = np.asarray(pd.util.hash_pandas_object(rows, index=False), dtype="<u8")
        noise = [self._draw(query.tobytes(), found.shape[1]) for query in hashes]
        blurred = found + np.reshape(noise, found.shape)
        kept = np.maximum(self._rounded(blurred), 0)
        # If nothing is left, the likeliest class takes it all.
        empty = np.flatnonzero(kept.sum(axis=1) == 0)
        kept[empty, blurred[empty].argmax(axis=1)] = 1
        return np.asarray(kept / kept.sum(axis=1, keepdims=True))

    def logits(self, tokens: Any, logits: Any) -> Any:
        """The next-token logits after each row of ``tokens``, as arrays or as tensors.

        This method can be given to Transformers' ``generate`` as a logits processor.
        """
        contexts = np.asarray(tokens.tolist(), dtype="<i8")
        noise = np.array([self._draw(context.tobytes(), logits.shape[1]) for context in contexts])
        is_tensor = hasattr(logits, "new_tensor")
        return self._rounded(logits + (logits.new_tensor(noise) if is_tensor else noise))

    def _draw(self, query: bytes, size: int) -> Any:
        seed = int.from_bytes(hashlib.blake2b(query, digest_size=16, key=self._key).digest())
        return self._noise * np.random.default_rng(seed).standard_normal(size, dtype=np.float32)

    def _rounded(self, values: Any) -> Any:
        return values if self._decimals is None else values.round(decimals=self._decimals)
