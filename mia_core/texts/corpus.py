"""A set of texts, held in memory."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables.reading.read import Upload, load_file
from mia_core.tables.table import Input, Part
from mia_core.texts.stream import TextFile

TextSource: TypeAlias = Upload | str | os.PathLike[str] | Iterable[str]


@dataclass(frozen=True)
class Corpus:
    """``label`` names it in messages, and ``lines`` say where each text is in its file."""

    label: str
    input: Input
    texts: tuple[str, ...]
    lines: tuple[int, ...]
    findings: tuple[Finding, ...]


def read_corpus(source: TextSource, part: Part, column: str | None = None) -> Corpus:
    findings: list[Finding] = []
    if isinstance(source, Upload | str | os.PathLike):
        upload = source if isinstance(source, Upload) else load_file(Path(source))
        file = TextFile(upload, column)
        name, content = upload.name, upload.content
        numbered = [(record.line, record.text) for record in file]
        findings += file.findings(part)
    else:
        is_listed = isinstance(source, Iterable) and not isinstance(source, pd.DataFrame | dict)
        numbered = list(enumerate(source, start=1)) if is_listed else []
        if not is_listed or not all(isinstance(text, str) for _, text in numbered):
            raise InputError("{table} must be a list of strings or the path of a file.", table=part)
        name, content = None, json.dumps(numbered).encode()
    filled = [(line, text) for line, text in numbered if text.strip()]
    if not filled:
        raise no_text(name or part)
    if blanks := len(numbered) - len(filled):
        findings.append(Finding("blank_texts", {"table": part, "texts": blanks}))
    lines, texts = zip(*filled, strict=True)
    about = Input(name, len(texts), hashlib.sha256(content).hexdigest())
    return Corpus(name or part, about, texts, lines, tuple(findings))


def no_text(file: str) -> InputError:
    return InputError("{file} holds no text. Check that it is the right file.", file=file)
