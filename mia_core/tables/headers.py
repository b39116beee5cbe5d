"""Headers, compared as loosely as people type them."""

import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from typing import Protocol

from mia_core.base.errors import InputError


class HasColumns(Protocol):
    @property
    def columns(self) -> Mapping[str, object]: ...


def find_name(wanted: str, names: list[str], file: str) -> str:
    """Return the column that a user means, however loosely they typed it."""
    for tier in (2, 1, 0):
        matches = [
            name for name in names if header_keys(name)[tier] == header_keys(str(wanted))[tier]
        ]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        "{file} has no column {column}. Choose one of {columns}.",
        file=file,
        column=[wanted],
        columns=names,
    )


def find_header(table: HasColumns, wanted: str) -> str | None:
    """Return the table's header for this name, if it has one."""
    with suppress(InputError):
        return find_name(wanted, list(table.columns), "")
    return None


def find_columns(wanted: str, headers: Mapping[str, str], file: str) -> list[str]:
    """Return the columns that a user means. A bare header may name several in linked tables."""
    try:
        return [find_name(wanted, list(headers), file)]
    except InputError:
        if found := [
            name
            for name, bare in headers.items()
            if header_keys(bare)[0] == header_keys(str(wanted))[0]
        ]:
            return found
        raise


def required_name(wanted: str, names: list[str], file: str) -> str:
    """Return the column whose name a format requires, however loosely it is written."""
    try:
        return find_name(wanted, names, file)
    except InputError:
        raise InputError(
            "{file} has no column {column}. Give that name to the one that holds it: {columns}.",
            file=file,
            column=[wanted],
            columns=names,
        ) from None


def words(name: str) -> list[str]:
    """Return the words of a header, in lower case and without accents: "PatientID" has two."""
    return re.findall(r"[^\W\d_]+", _plain(re.sub(r"([a-z])([A-Z])", r"\1 \2", name)))


def name_key(name: str) -> str:
    """Return its letters and digits alone, in lower case and without accents."""
    return re.sub(r"[\W_]", "", _plain(name))


def header_keys(name: str) -> tuple[str, str, str]:
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    return re.sub(r"[\s_.'’-]", "", _plain(name)) or spaced, spaced, name


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(c for c in letters if unicodedata.category(c) not in {"Mn", "Cf"})
