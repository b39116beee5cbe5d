"""Bytes of text to UTF-8."""

import codecs
import re

import pyarrow as pa

from mia_core.base.errors import InputError
from mia_core.tables.reading.detection import DAMAGED

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1e]")
_UTF8_LETTER = re.compile(rb"\xc3[\x80-\xbf]|\xe2[\x80-\xbf]{2}")
_SAMPLE = 4096


def to_utf8(content: bytes, file: str) -> tuple[bytes, str | None]:
    """The text, and the name of its encoding if that had to be assumed."""
    if wide := wide_encoding(content):
        try:
            content = content.decode(wide).encode()
        except UnicodeError:
            raise InputError(DAMAGED, file=file) from None
    # Old Windows tools end a file with Ctrl-Z.
    content = content.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    sample = content[:_SAMPLE]
    if b"\0" in content or len(_CONTROL.findall(sample)) > len(sample) / 50:
        raise InputError(
            "{file} holds binary data, not text. Export the table again as CSV or xlsx.", file=file
        )
    if content.isascii() or _is_utf8(content):
        return content, None
    # Files that were joined together can mix the two encodings.
    main = "utf-8" if _UTF8_LETTER.search(content) else "cp1252"
    return content.decode(main, "mia-windows-1252").encode(), "Windows-1252"


def wide_encoding(content: bytes) -> str | None:
    if marked := next((name for mark, name in _MARKS if content.startswith(mark)), None):
        return marked
    sample = content[:_SAMPLE]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 > 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _is_utf8(content: bytes) -> bool:
    # Arrow validates in place, where `decode` would build a second copy of the file.
    offsets = pa.array([0, len(content)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(
            pa.large_string(), 1, [None, offsets, pa.py_buffer(content)]
        ).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("mia-windows-1252", _as_windows_1252)
