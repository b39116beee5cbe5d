"""Which columns of different tables are the same column."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Part


@dataclass(frozen=True)
class Field:
    """One column across the tables that have it. ``name`` is as the first of them writes it."""

    name: str
    cells: Mapping[Part, Cells]
    tables: Mapping[Part, RawTable]
    # The release's own header for it.
    released_as: str | None = None

    def real(self) -> "Field":
        cells: dict[Part, Cells] = {p: c for p, c in self.cells.items() if p != "synthetic"}
        return replace(self, cells=cells, released_as=None)

    def released(self) -> "Field":
        return replace(self, cells={"synthetic": self.cells["synthetic"]})

    def with_release(self, name: str, cells: Cells) -> "Field":
        return replace(self, cells={**self.cells, "synthetic": cells}, released_as=name)


def match_columns(raw: Mapping[Part, RawTable]) -> dict[str, Field]:
    """Fields in the order met, under keys that do not depend on how a header is written.

    Case, accents, spacing and Unicode form are ignored, except where that would confuse two
    columns of one table.
    """
    names = {part: {name: _keys(name) for name in table.columns} for part, table in raw.items()}
    confusing = {
        key
        for keys in names.values()
        for key, count in Counter(k for tiers in keys.values() for k in enumerate(tiers)).items()
        if count > 1
    }
    found: defaultdict[str, dict[Part, str]] = defaultdict(dict)
    for part, keys in names.items():
        for name, tiers in keys.items():
            tier = next(tier for tier in enumerate(tiers) if tier not in confusing)
            found[f"{tiers[0]}\0{tier}"][part] = name
    return {
        key: Field(
            name=next(iter(written.values())),
            cells={part: raw[part].columns[name] for part, name in written.items()},
            tables=raw,
            released_as=written.get("synthetic"),
        )
        for key, written in found.items()
    }


def find_name(wanted: str, names: list[str], file: str) -> str:
    """The column that a user means, however loosely they typed it."""
    for tier in (2, 1, 0):
        matches = [name for name in names if _keys(name)[tier] == _keys(str(wanted))[tier]]
        if len(matches) == 1:
            return matches[0]
    raise InputError(
        "{file} has no column {column}. Choose one of {columns}.",
        file=file,
        column=[wanted],
        columns=names,
    )


def find_columns(wanted: str, headers: Mapping[str, str], file: str) -> list[str]:
    """``headers`` gives each column of linked tables its bare header, which may name several."""
    try:
        return [find_name(wanted, list(headers), file)]
    except InputError:
        if found := [
            name for name, bare in headers.items() if _keys(bare)[0] == _keys(str(wanted))[0]
        ]:
            return found
        raise


def required_name(wanted: str, names: list[str], file: str) -> str:
    """As ``find_name``, when the name is the format's and not the user's."""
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
    """The words of a header, in lower case and without accents: "PatientID" has two."""
    return re.findall(r"[^\W\d_]+", _plain(re.sub(r"([a-z])([A-Z])", r"\1 \2", name)))


def name_key(name: str) -> str:
    """Letters and digits alone, in lower case and without accents."""
    return re.sub(r"[\W_]", "", _plain(name))


def _keys(name: str) -> tuple[str, str, str]:
    spaced = " ".join(unicodedata.normalize("NFKC", name).split())
    return re.sub(r"[\s_.'’-]", "", _plain(name)) or spaced, spaced, name


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name).casefold()
    return "".join(c for c in letters if unicodedata.category(c) not in {"Mn", "Cf"})
