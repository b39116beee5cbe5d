"""A table that was cut into members and holdout, with the choices that the cut followed."""

import hashlib
from dataclasses import dataclass

from mia_core.tables.reading.linked import LinkedTables
from mia_core.tables.reading.read import Upload
from mia_core.tables.split import Split
from mia_core.tables.table import Reading


@dataclass(frozen=True)
class Cut:
    split: Split
    reading: Reading
    # Those of the members' files, to know them when they are loaded.
    hashes: frozenset[str]

    def follows(self, reading: Reading) -> bool:
        """Return whether it kept together the people and households that the user now names."""
        grouped = [f.values["column"] for f in self.split.findings if f.code == "split_grouped"]
        is_same_person = reading.person in grouped or (
            (reading.person, reading.rows_are_people)
            == (self.reading.person, self.reading.rows_are_people)
        )
        is_same_person &= reading.person_keys == self.reading.person_keys
        return is_same_person and reading.household == self.reading.household


def cut_of(split: Split, reading: Reading) -> Cut:
    files = files_of_part(split, holdout=False)
    return Cut(split, reading, frozenset(hashlib.sha256(f.content).hexdigest() for f in files))


def files_of_part(split: Split, *, holdout: bool) -> tuple[Upload, ...]:
    if isinstance(split.table, LinkedTables):
        return tuple(Upload(*file) for file in split.files(holdout=holdout).items())
    return (Upload(*split.file(holdout=holdout)),)
