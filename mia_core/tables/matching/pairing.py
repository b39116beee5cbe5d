"""Which real column each released column is: by the user's word, by name, then by content."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from mia_core.base.cores.threads import in_threads
from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells
from mia_core.tables.column_names import Field
from mia_core.tables.headers import name_key, words
from mia_core.tables.matching import content, names
from mia_core.tables.matching.column_pair import Pair, read_pair
from mia_core.tables.matching.forms.anchors import Anchors
from mia_core.tables.matching.forms.categories import share_moved
from mia_core.tables.matching.harmless import is_constant, is_counter
from mia_core.tables.matching.indicators import find_groups
from mia_core.tables.reading.read import RawTable
from mia_core.tables.table import Reading
from mia_core.tables.values import roles

_ROUNDS = 4
# A change that makes any two columns look alike, and so proves nothing.
_UNPROVEN = {"ranked", "relabelled"}


@dataclass(frozen=True)
class Match:
    """``headers`` are several for a one-hot group. ``by`` is a code for how it was found."""

    pair: Pair
    headers: tuple[str, ...]
    by: str
    # The user's word, when another real column fits clearly better.
    is_refuted: bool = False


class Pairing:
    """``matches`` are keyed as the real fields are."""

    def __init__(self, real: Mapping[str, Field], release: RawTable, reading: Reading) -> None:
        self._real, self._reading = real, reading
        self._cells: dict[str, Cells] = {**release.counters, **release.columns}
        self._headers: dict[str, tuple[str, ...]] = {name: (name,) for name in self._cells}
        self._order = list(release.columns)
        self._sizes = (
            sum(t.input.rows for t in next(iter(real.values())).tables.values())
            - release.input.rows,
            release.input.rows,
        )
        self.matches: dict[str, Match] = {}
        # Whether any released column could be a real one, however unsure.
        self.has_candidates = False
        self._by_name()
        for _ in range(_ROUNDS):
            if not self._by_content():
                break
        self._check_users()

    def _by_name(self) -> None:
        keys = {field.name: key for key, field in self._real.items()}
        named = {k: (f.released_as, "name") for k, f in self._real.items() if f.released_as}
        named = {k: found for k, found in named.items() if found[0] not in self._reading.match}
        named |= {keys[real]: (header, "user") for header, real in self._reading.match.items()}
        taken = {header for header, _ in named.values()}
        free = {name_key(f.name): key for key, f in self._real.items() if key not in named}
        left = {name: cells for name, cells in self._cells.items() if self._is_free(name, taken)}
        for group in find_groups(left, [self._real[key] for key in free.values()]):
            name = f"{group.stem}\0"
            for header in group.headers:
                del self._cells[header]
            self._cells[name], self._headers[name] = group.cells, group.headers
            self._order[self._order.index(group.headers[0])] = name
            self._order = [other for other in self._order if other not in group.headers]
            if key := free.pop(name_key(group.stem), None):
                named[key] = name, "indicators"

        def read(key: str) -> Pair:
            field, (name, by) = self._real[key], named[key]
            field = field if by == "name" else field.with_release(name, self._cells[name])
            return read_pair(field, self._reading)

        # Quantities, and categories that need no change, then help to read the other columns.
        alone = Anchors({}, self._sizes)
        pairs = in_threads(read, named)
        pairs = in_threads(
            lambda p: p.fitted(alone) if p.column.role != "categorical" else p, pairs
        )
        for key, pair in zip(named, pairs, strict=True):
            self.matches[key] = Match(pair, self._headers[named[key][0]], named[key][1])
        self._refit()

    def _check_users(self) -> None:
        """Mark each match of the user's for which another real column fits clearly better."""
        theirs = {key: match for key, match in self.matches.items() if match.by == "user"}
        if not theirs:
            return
        anchors = self._anchors(without=theirs)
        others = [key for key in self._real if key in theirs or key not in self.matches]
        for key, match in theirs.items():
            name = match.headers[0]
            rivals = (self._pair(name, other, anchors) for other in others if other != key)
            if any(rival and content.refutes(rival, match.pair, anchors) for rival in rivals):
                self.matches[key] = replace(match, is_refuted=True)

    def _pair(self, name: str, key: str, anchors: Anchors) -> Pair | None:
        try:
            field = self._real[key].with_release(name, self._cells[name])
            return read_pair(field, self._reading).fitted(anchors)
        except InputError:
            return None

    def _refit(self) -> None:
        anchors = self._anchors()
        for key, match in self.matches.items():
            form = match.pair.form
            if form is None or _UNPROVEN & set(form.changes):
                self.matches[key] = Match(match.pair.fitted(anchors), match.headers, match.by)

    def _anchors(self, without: Iterable[str] = ()) -> Anchors:
        forms = {}
        for key in sorted(self.matches.keys() - set(without)):
            pair = self.matches[key].pair
            form = pair.form or (pair.start if pair.column.role == "categorical" else None)
            if form is None or "ranked" in form.changes:
                continue
            if pair.column.role == "categorical":
                # Two levels of the same size could have been exchanged unseen.
                is_even = (
                    np.bincount(form.real).max() < 0.6 * len(form.real) and form.real.max() <= 2
                )
                if is_even or share_moved(form) > 0.1:
                    continue
            forms[pair.column.name] = form
        return Anchors(forms, self._sizes)

    def _is_free(self, name: str, taken: set[str | None] | set[str]) -> bool:
        is_set_aside = name == self._reading.link or self._reading.roles.get(name) == "ignored"
        return name in self._order and name not in taken and not is_set_aside

    def _by_content(self) -> bool:
        """Pairs what is sure, and says whether there was any. Headers may also have been swapped,
        so a column that is unlike its namesake is tried against the others."""
        doubts = in_threads(_is_doubtful, self.matches.values())
        firm = {
            k: m for (k, m), doubt in zip(self.matches.items(), doubts, strict=True) if not doubt
        }
        taken = {m.pair.field.released_as for m in firm.values()}
        keys = [key for key in self._real if key not in firm]
        released = [
            name
            for name, cells in self._cells.items()
            if (self._is_free(name, taken) or name not in (*self._order, *taken))
            and not is_constant(cells)
            and not (is_counter(cells) and roles.is_named_as_key(name))
        ]
        if not (keys and released):
            return False
        anchors, header_says = self._anchors(), self._header_reader(firm)

        def weigh(item: tuple[str, str]) -> content.Candidate | None:
            name, key = item
            if (pair := self._pair(name, key, anchors)) is None:
                return None
            has_namesake = key in self.matches or name in in_use
            header = header_says(name, key)
            return content.weigh(key, pair, anchors, header, has_namesake=has_namesake)

        in_use = {m.pair.field.released_as: key for key, m in self.matches.items()}
        tried = content.shortlist(
            {name: self._cells[name] for name in released},
            {key: self._real[key] for key in keys},
            lambda name, key: header_says(name, key) > content.NOTHING,
        )
        tried = [(name, key) for name, key in tried if in_use.get(name) != key]
        candidates = [found for found in in_threads(weigh, tried) if found]
        self.has_candidates |= bool(candidates)
        sure = content.sure_ones(candidates)
        for candidate in sure:
            name = candidate.pair.field.released_as or ""
            self.matches = {
                k: m for k, m in self.matches.items() if m.pair.field.released_as != name
            }
            self.matches[candidate.key] = Match(candidate.pair, self._headers[name], candidate.by)
        if sure:
            self._refit()
        return bool(sure)

    def _header_reader(self, firm: Mapping[str, Match]) -> Callable[[str, str], int]:
        shared, places = names.shared_words(self._order), self._places(firm)

        def header_says(name: str, key: str) -> int:
            likeness = names.likeness(name, self._real[key].name, shared)
            if likeness == 2:
                return content.NAME
            if places.get(name) == key and set(words(name)) <= shared:
                return content.PLACE
            return content.HINT if likeness or places.get(name) == key else content.NOTHING

        return header_says

    def _places(self, firm: Mapping[str, Match]) -> dict[str, str]:
        """The real column at each released one's place, if all those matched kept their order."""
        kept = {m.pair.field.released_as: key for key, m in firm.items()}
        real = [key for key, field in self._real.items() if key in firm or not _is_key(field)]
        released = [
            name for name in self._order if name in kept or not is_counter(self._cells[name])
        ]
        places = dict(zip(released, real, strict=False))
        is_in_order = all(places.get(name or "") == key for name, key in kept.items())
        return places if len(real) == len(released) and len(kept) >= 3 and is_in_order else {}


def _is_doubtful(match: Match) -> bool:
    pair = match.pair
    if (
        match.by != "name"
        or pair.column.role == "ignored"
        or is_constant(pair.field.cells["synthetic"])
    ):
        return False
    return (
        pair.form is None
        or bool(_UNPROVEN & set(pair.form.changes))
        or not content.is_alike(pair.form)
    )


def _is_key(field: Field) -> bool:
    real = field.real()
    return roles.infer_column(real, roles.content_of(real)).role == "ignored"
