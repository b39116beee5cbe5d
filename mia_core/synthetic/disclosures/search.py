"""Runs every search for disclosures on one release, and turns what they find into findings."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from mia_core.base.cores.once import once
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.disclosures.coincidences import CoincidenceSearch
from mia_core.synthetic.disclosures.extremes import disclosed_extremes
from mia_core.synthetic.disclosures.levels import disclosed_levels
from mia_core.synthetic.disclosures.order import Order, check_order
from mia_core.synthetic.disclosures.real_people import RealPeople, RealRows
from mia_core.synthetic.disclosures.result import Disclosed
from mia_core.synthetic.disclosures.rows import RowSearch
from mia_core.synthetic.disclosures.text.search import TextSearch
from mia_core.synthetic.population import Population
from mia_core.tables import spelling
from mia_core.tables.checks.identifier_search import found_among
from mia_core.tables.table import Study

# The same people are often found in several ways, and the first of these kinds says it best.
_KINDS = (
    "identifier",
    "contact",
    "extreme",
    "number",
    "level",
    "words",
    "row",
    "near_row",
    "values",
    "order",
)


class Disclosures:
    """``pooled`` gives the attacks' knowledge of a flat table, if the holdout is of outsiders.

    Their rows in the release count against an accusation. They also show what chance gives, if
    the holdout ``is_alike`` the members. Short of that, adding a file never clears a release.
    """

    def __init__(
        self,
        study: Study,
        population: Population,
        pooled: Callable[[], AttackerKnowledge] | None,
        is_alike: bool,
        *,
        is_file: bool = True,
    ) -> None:
        """A release that ``is_file`` has cells as they were written, and an order of its own."""
        self._study, self._population = study, population
        self._pooled, self._is_file = pooled, is_file
        self._is_alike = is_alike
        self._real = RealPeople(study, population, with_holdout=is_alike)
        self._everyone = self._real
        if pooled and not is_alike:
            self._everyone = RealPeople(study, population, with_holdout=True)

    @property
    def members(self) -> int:
        return self._real.members

    @once
    def order(self) -> Order:
        is_testable = self._is_file and self._study.is_compared
        return check_order(self._study) if is_testable else Order(False, ())

    @once
    def found(self) -> tuple[Disclosed, ...]:
        return _merged(each for each in self._matches if not each.is_explained)

    @property
    def has_outsiders_too(self) -> bool:
        """Whether the release holds rows that only their like among outsiders explains."""
        return any(each.is_explained for each in self._matches)

    @once
    def _matches(self) -> list[Disclosed]:
        texts, tables = TextSearch(self._real), self._everyone.tables
        rows: list[RowSearch | CoincidenceSearch] = [*self._row_searches()]
        rows += [CoincidenceSearch(table, self._real.members) for table in tables]
        alone = RealPeople(self._study, self._population, with_holdout=False)

        def by_chance(members_alone: bool) -> Iterator[Disclosed]:
            for search in rows:
                yield from search.disclosed(len(tables), members_alone=members_alone)
            if self._is_file:
                yield from texts.disclosed(members_alone=members_alone)
                yield from disclosed_extremes(alone if members_alone else self._real)

        found = list(by_chance(not self._is_alike))
        if self._is_alike:
            found += [each for each in by_chance(True) if each.is_certain]
        if self._is_file:
            found += [*disclosed_levels(self._real), *self._identifiers(), *self.order.disclosed]
        return found

    def _row_searches(self) -> list[RowSearch]:
        members = self._real.members
        if self._pooled and not self._study.people:
            return [RowSearch(self._pooled(), self._population.candidates.origins, members)]
        return [self._row_search(table) for table in self._everyone.tables]

    def _row_search(self, table: RealRows) -> RowSearch:
        rng = np.random.default_rng([self._population.seed, 16])
        order = rng.permutation(table.rows.order)
        owners = None
        if self._study.people:
            # A person's rows must follow one another.
            places = rng.permutation(self._everyone.count)[table.people]
            order = order[np.argsort(places[order], kind="stable")]
            owners = places[order]
        release = table.release.take(table.release.order)
        knowledge = AttackerKnowledge(
            table.rows.take(order), release, order[:0], 1, 0, owners=owners
        )
        return RowSearch(knowledge, table.people[order], self._real.members)

    def _identifiers(self) -> Iterator[Disclosed]:
        columns = [
            f.values["column"] for f in self._study.findings if f.code == "identifiers_released"
        ]
        sources = [
            each
            for each in self._real.written
            if each.part == "members" and each.nature in ("identifier", "text")
        ]
        for released in self._real.released:
            if not {released.column, released.column.rpartition(".")[2]} & {*columns}:
                continue
            for source in sources:
                is_found = spelling.is_among(
                    source.texts, found_among(source.texts, released.texts)
                )
                if len(cells := np.flatnonzero(is_found[source.codes])):
                    values = source.texts.take(source.codes[cells]).to_pylist()
                    yield Disclosed(
                        "identifier", released.column, source.owners[cells], True, values
                    )


def _merged(found: Iterable[Disclosed]) -> tuple[Disclosed, ...]:
    """Return one for each kind and column, the certain first, without what is already said."""
    kept: dict[tuple[str, str | None], Disclosed] = {}
    for each in sorted(found, key=lambda each: (not each.is_certain, _KINDS.index(each.kind))):
        said = [other.members for other in kept.values() if other.column == each.column]
        new = np.flatnonzero(~np.isin(each.members, np.concatenate([each.members[:0], *said])))
        earlier = kept.get((each.kind, each.column))
        if len(new) and earlier is None:
            kept[each.kind, each.column] = each.among(new)
        elif len(new) and earlier and earlier.is_certain == each.is_certain:
            kept[each.kind, each.column] = earlier.with_people_of(each.among(new))
    return tuple(kept.values())
