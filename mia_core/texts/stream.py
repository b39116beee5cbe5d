"""The records of a text file, one at a time: lines, JSON Lines or CSV, gzipped or not."""

import codecs
import csv
import gzip
import io
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Literal

from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables.column_names import find_name
from mia_core.tables.reading import limits
from mia_core.tables.reading.decoding import wide_encoding
from mia_core.tables.reading.detection import DAMAGED
from mia_core.tables.reading.read import Upload, reporting_unreadable
from mia_core.tables.table import Part

_USUAL_NAMES = ("text", "texte")
_LONE_NAME = re.compile(r"(?!(\w*_)?id$)[^\W\d]{1,20}", re.IGNORECASE)
_UNDECODED = re.compile("[\udc80-\udcff]")
_BINARY = re.compile(r"[\0\x01-\x06\x10-\x19]")
_MOST_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class Record:
    """``written`` is the record as the file has it, line ending included."""

    line: int
    text: str
    written: str


class TextFile:
    """Memory does not grow with the file. Blank records are kept, as empty texts."""

    def __init__(
        self, source: Path | Upload, column: str | None = None, *, sniff: bool = True
    ) -> None:
        """With ``sniff``, a file that opens with a JSON object is JSON Lines whatever its name."""
        self._source, self._column, self._sniff = source, column, sniff
        self.name = source.name
        self._extension = PurePath(self.name.lower().removesuffix(".gz")).suffix
        # These three are known once the file has been read.
        self.layout: Literal["lines", "json_lines", "csv"] = "lines"
        self.header = ""
        self._is_encoding_assumed = False

    def __iter__(self) -> Iterator[Record]:
        lines = self._lines()
        first = next(lines, "")
        lines = chain([first] if first else [], lines)
        if self._extension in (".csv", ".tsv", ".tab"):
            self.layout = "csv"
            return self._rows(lines, first) if first else iter(())
        is_array = self._extension == ".json" and first.lstrip().startswith("[")
        if is_array or first.startswith(("%PDF-", "{\\rtf")):
            raise self._not_text()
        if self._extension in (".jsonl", ".ndjson", ".json") or (self._sniff and _is_object(first)):
            self.layout = "json_lines"
            return self._objects(lines)
        return (Record(n, line.rstrip("\r\n"), line) for n, line in enumerate(lines, start=1))

    def findings(self, part: Part) -> tuple[Finding, ...]:
        guess = Finding("encoding_assumed", {"table": part, "encoding": "Windows-1252"})
        return (guess,) if self._is_encoding_assumed else ()

    def _lines(self) -> Iterator[str]:
        with reporting_unreadable(self._source), ExitStack() as stack:
            try:
                stream, size, count = self._open(stack), 0, 0
                while line := stream.readline(_MOST_CHARACTERS):
                    size, count = size + len(line), count + 1
                    # What is made from an upload stays in memory; a file on disk is only streamed.
                    if isinstance(self._source, Upload):
                        limits.check_bytes(self.name, size)
                        limits.check_shape(self.name, count, 1)
                    if len(line) == _MOST_CHARACTERS or "\0" in line or _is_binary(line):
                        raise self._not_text()
                    if _UNDECODED.search(line):
                        self._is_encoding_assumed = True
                        line = line.encode(errors="surrogateescape").decode("cp1252", "replace")
                    yield line.removeprefix("\ufeff").removesuffix("\x1a")
            except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError):
                raise InputError(DAMAGED, file=self.name) from None

    def _open(self, stack: ExitStack) -> IO[str]:
        source = self._source
        raw = io.BytesIO(source.content) if isinstance(source, Upload) else io.FileIO(source)
        file = stack.enter_context(io.BufferedReader(raw))
        if file.peek(2).startswith(b"\x1f\x8b"):
            file = io.BufferedReader(gzip.GzipFile(fileobj=file))  # type: ignore[arg-type]
        wide = wide_encoding(file.peek(len(codecs.BOM_UTF32)))
        errors = "strict" if wide else "surrogateescape"
        return io.TextIOWrapper(file, wide or "utf-8", errors, newline="")

    def _objects(self, lines: Iterator[str]) -> Iterator[Record]:
        key = None
        for number, line in enumerate(lines, start=1):
            try:
                found = json.loads(line) if line.strip() else ""
            except (ValueError, RecursionError):
                found = None
            if isinstance(found, dict):
                key = key or self._choose(list(found))
                found = "" if found.get(key, 0) is None else found.get(key)
            if not isinstance(found, str):
                raise InputError(
                    "In {file}, line {line} is not a JSON object with a text under {column}. "
                    "Export it again with one object on each line.",
                    file=self.name,
                    line=number,
                    column=[key or self._column or _USUAL_NAMES[0]],
                )
            # JSON can spell half of a surrogate pair, which no tokenizer accepts.
            yield Record(number, found.encode(errors="replace").decode(), line)

    def _rows(self, lines: Iterator[str], first: str) -> Iterator[Record]:
        csv.field_size_limit(_MOST_CHARACTERS)
        consumed: list[str] = []

        def noted() -> Iterator[str]:
            for line in lines:
                consumed.append(line)
                yield line

        separator = max(",;\t|", key=re.sub('"[^"]*"', "", first).count)
        reader = csv.reader(noted(), delimiter=separator, strict=True)
        start = 1
        try:
            if first.lower().startswith("sep="):
                next(reader)
            names = [name.strip() for name in next(reader, [])]
            place, self.header = names.index(self._choose(names)), "".join(consumed)
            while True:
                start = reader.line_num + 1
                consumed.clear()
                if (row := next(reader, None)) is None:
                    return
                is_blank = not "".join(row).strip()
                if not is_blank and (len(row) < len(names) or any(row[len(names) :])):
                    raise csv.Error
                yield Record(start, "" if is_blank else row[place], "".join(consumed))
        except csv.Error:
            raise InputError(
                "In {file}, line {line} does not have the cells of the header. Put quotation "
                "marks around texts that hold a separator, or name a file of lines .txt.",
                file=self.name,
                line=start,
            ) from None

    def _choose(self, names: list[str]) -> str:
        if self._column:
            return find_name(self._column, names, self.name)
        # A lone column will do, unless its name is an identifier's or may be the first text.
        lone = names if len(names) == 1 and _LONE_NAME.fullmatch(names[0]) else []
        usual = [name for name in names if name.lower() in _USUAL_NAMES] or lone
        if len(usual) != 1:
            raise InputError(
                "{file} has no single column named “text”. Say which one holds the texts "
                "(--column, or the field “Column of the texts”), after checking that the first "
                "row is a header.",
                file=self.name,
            )
        return usual[0]

    def _not_text(self) -> InputError:
        return InputError(
            "{file} is not a file of texts. Give one text a line (.txt), JSON Lines or CSV.",
            file=self.name,
        )


def _is_binary(line: str) -> bool:
    return len(_BINARY.findall(line)) > 1 + len(line) / 50


def _is_object(line: str) -> bool:
    try:
        return line.lstrip().startswith("{") and isinstance(json.loads(line), dict)
    except (ValueError, RecursionError):
        return False
