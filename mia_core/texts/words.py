"""The words of a text, whatever its case, accents, spacing or Unicode form."""

import re
import unicodedata
from collections.abc import Sequence

# Thai, kana and Chinese characters are written without spaces, so each counts as a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")
_UNSEEN = {"Mn", "Mc", "Me", "Cf"}


def words(text: str) -> list[str]:
    if text.isascii():
        return _WORD.findall(text.lower())
    # Through upper case, so that the Turkish dotless i meets its capital.
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).upper().casefold())
    return _WORD.findall("".join(c for c in letters if unicodedata.category(c) not in _UNSEEN))


def runs(items: Sequence[str], length: int) -> list[str]:
    """Every run of ``length`` consecutive words."""
    return [" ".join(items[start : start + length]) for start in range(len(items) - length + 1)]


def identity(text: str) -> str:
    """Equal for two texts that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
