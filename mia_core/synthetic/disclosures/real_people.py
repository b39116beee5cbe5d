"""The real people whom a search looks for, and those who show what chance gives."""

from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.arrays import Ints, Mask
from mia_core.base.cores.once import once
from mia_core.synthetic.population import Population
from mia_core.tables.table import Part, Study, Table, Written, stack


@dataclass(frozen=True)
class RealRows:
    """One table's real rows, the person of each, and the release's with their rows in its file."""

    rows: Table
    people: Ints
    release: Table
    file_rows: Ints
    # Without a key, each released row is a person.
    released_people: Ints


class RealPeople:
    """People are numbered from the members on to the holdout. Repeats of a row are left out."""

    def __init__(self, study: Study, population: Population, *, with_holdout: bool) -> None:
        self.study, self._population = study, population
        self.members = len(study.tables["members"])
        self.parts: tuple[Part, ...] = ("members", "holdout") if with_holdout else ("members",)
        self.count = sum(len(study.tables[part]) for part in self.parts)

    @once
    def tables(self) -> list[RealRows]:
        study = self.study
        if study.people:
            sources = [(rows.tables, rows.owners) for rows in study.people.tables]
        else:
            sources = [(study.tables, {p: np.arange(len(study.tables[p])) for p in self.parts})]
        found = []
        for tables, owners in sources:
            if not (study.is_compared and tables["members"].columns):
                continue
            people = np.concatenate([self._numbered(p, owners[p]) for p in self.parts])
            rows, release = stack(*(tables[part] for part in self.parts)), tables["synthetic"]
            if not self._is_counted.all():
                kept = np.flatnonzero(self._is_counted[people])
                rows, people = rows.take(kept), people[kept]
            file_rows = np.arange(len(release)) if study.file_rows is None else study.file_rows
            keys = owners.get("synthetic", np.arange(len(release)))
            found.append(RealRows(rows, people, release, file_rows, keys))
        return found

    @once
    def written(self) -> list[Written]:
        found = []
        for each in self.study.written:
            if each.part in self.parts:
                people = self._numbered(each.part, each.owners)
                is_kept = self._is_counted[people]
                found.append(replace(each, codes=each.codes[is_kept], owners=people[is_kept]))
        return found

    @property
    def released(self) -> list[Written]:
        return [each for each in self.study.written if each.part == "synthetic"]

    def _numbered(self, part: Part, owners: Ints) -> Ints:
        return owners if part == "members" else owners + self.members

    @once
    def _is_counted(self) -> Mask:
        masks = []
        for part in self.parts:
            masks.append(np.zeros(len(self.study.tables[part]), dtype=bool))
            masks[-1][self._population.counted_once(part)] = True
        return np.concatenate(masks)
