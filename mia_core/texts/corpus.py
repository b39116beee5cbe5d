"""A set of texts, held in memory."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from mia_core.base.errors import InputError
from mia_core.base.findings import Finding
from mia_core.tables.reading.read import Upload, load_file
from mia_core.tables.table import Input, Part
from mia_core.texts.conversation import Conversation, Messages, as_conversation
from mia_core.texts.stream import TextFile

TextSource: TypeAlias = Upload | str | os.PathLike[str] | Iterable[str | Messages]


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
        numbered = list(enumerate(map(_text_of, source), start=1)) if is_listed else []
        if not is_listed or not all(isinstance(text, str) for _, text in numbered):
            raise InputError("{table} must be a list of strings or the path of a file.", table=part)
        given = [(line, getattr(text, "messages", text)) for line, text in numbered]
        name, content = None, json.dumps(given, default=str).encode()
    filled = [(line, text) for line, text in numbered if text.strip()]
    if not filled:
        raise no_text(name or part)
    if blanks := len(numbered) - len(filled):
        findings.append(Finding("blank_texts", {"table": part, "texts": blanks}))
    lines, texts = zip(*filled, strict=True)
    check_one_kind(name or part, texts)
    about = Input(name, len(texts), hashlib.sha256(content).hexdigest())
    return Corpus(name or part, about, texts, lines, tuple(findings))


def check_one_kind(file: str, texts: Iterable[str]) -> None:
    if len({isinstance(text, Conversation) for text in texts}) > 1:
        raise InputError(
            "{file} mixes conversations and plain texts, which a model scores very differently. "
            "Give all of them in the form that the model was trained on.",
            file=file,
        )


def _text_of(given: Any) -> Any:
    found = as_conversation(given.get("messages") if isinstance(given, dict) else given)
    return given if found is None else found


def no_text(file: str) -> InputError:
    return InputError("{file} holds no text. Check that it is the right file.", file=file)
