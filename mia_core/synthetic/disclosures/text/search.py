"""Judges the words and numbers of one member that a released cell holds, in whatever column.

Each source, place and shape is a family, which is set against real people's meetings in the same.
"""

from collections.abc import Iterator
from functools import reduce
from typing import cast

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from mia_core.base import significance
from mia_core.base.arrays import Floats, Mask
from mia_core.base.cores.once import once
from mia_core.evidence.p_values import excess_p_value
from mia_core.synthetic.disclosures.chance import chance_of
from mia_core.synthetic.disclosures.real_people import RealPeople
from mia_core.synthetic.disclosures.result import Disclosed, Kind
from mia_core.synthetic.disclosures.text.matches import FAMILY, Entries, Matches, find_matches
from mia_core.synthetic.disclosures.text.traits import CONTACT, NUMBER, WORD
from mia_core.tables.table import Written
from mia_core.tables.values import roles

_DETAILS: dict[int, Kind] = {CONTACT: "contact", NUMBER: "number"}
# Text among quantities is open, as notes are, when it has so many texts and most are unique.
_FEWEST_OPEN = 20
# A release may hold up to this many times more rare traits a row than the real tables do.
_MOST_NOVELTY = 5


class TextSearch:
    def __init__(self, real: RealPeople) -> None:
        self._real = real
        self._sources = [each for each in real.written if each.nature != "counter"]
        self._sources += _full_names(self._sources)
        self._released = [each for each in real.released if each.nature != "counter"]

    def disclosed(self, *, members_alone: bool = False) -> Iterator[Disclosed]:
        if not (self._sources and self._released):
            return
        people = self._real.members if members_alone else self._real.count
        matches, odds = self._matches[people], self._odds(people)
        is_tried = matches.tries[matches.meetings["place"], matches.meetings["shape"]] > 0
        usual = dict(iter(matches.meetings[is_tried].groupby(FAMILY)["score"]))
        for family, found in self._beyond_levels(matches.released).groupby(FAMILY):
            source, place, shape = cast(tuple[int, int, int], family)
            meetings = np.asarray(usual.get(family, ()), dtype=float)
            # A single word, or a term from a list, may be far commoner than it looks.
            has_model = shape in _DETAILS or bool(self._is_open[source] and shape != WORD)
            judged = self._judged(
                found, meetings, odds[place, shape], len(usual), has_model, people
            )
            if judged:
                yield self._disclosed(_DETAILS.get(shape, "words"), *judged)

    def _judged(
        self,
        found: pd.DataFrame,
        meetings: Floats,
        odds: float,
        families: int,
        has_model: bool,
        people: int,
    ) -> tuple[pd.DataFrame, bool] | None:
        """Return the members' matches that chance does not explain, and whether that is certain."""
        members, tests = self._real.members, max(families, 1)
        found = found.drop_duplicates(["person", "text"])
        scores = np.asarray(found.loc[found["person"] < members, "score"], dtype=float)
        if not len(scores):
            return None
        chance = chance_of(scores, meetings, odds)
        # Where real people never meet, the scores have already counted all the tries.
        p_value = chance.p_value * (tests if len(meetings) or chance.is_usual else 1)
        if p_value >= significance.DISCLOSURE_SUSPECTED:
            return None
        best = found[found["score"] >= chance.threshold].drop_duplicates("person")
        ours = best[best["person"] < members]
        # A generator with a vocabulary of its own meets outsiders as it meets members.
        counts = len(ours), members, len(best) - len(ours), people - members
        if (
            chance.is_usual
            and people > members
            and excess_p_value(*counts) > significance.DISCLOSURE_SUSPECTED
        ):
            return None
        if not has_model:
            p_value = tests * chance_of(scores, meetings, odds, has_model=False).p_value
        return ours, p_value < significance.DISCLOSURE

    def _disclosed(self, kind: Kind, found: pd.DataFrame, is_certain: bool) -> Disclosed:
        entries, texts = self._entries, found["text"].to_numpy()
        column = self._released[entries.columns[texts[0]] - len(self._sources)].column
        values, rows = entries.texts.take(texts).to_pylist(), entries.owners[texts]
        return Disclosed(kind, column, found["person"].to_numpy(), is_certain, values, rows)

    def _beyond_levels(self, found: pd.DataFrame) -> pd.DataFrame:
        """Return them without the levels that are public, or that the release has in their own
        column, which have their own rule. In a whole lookup table, only personal details count."""
        is_open, is_detail = self._is_open[found["source"]], found["shape"].isin(list(_DETAILS))
        is_lookup = np.array([each.is_lookup for each in (*self._sources, *self._released)])
        is_listed = is_lookup[self._entries.columns[found["text"]]] & ~(is_open & is_detail)
        is_level = ~is_open & ~is_detail
        is_level &= found["is_at_home"] | self._is_public[found["source"]]
        return found.loc[~np.asarray(is_level | is_listed)]

    def _odds(self, people: int) -> Floats:
        """Return, by place and shape, the matches that chance gives for each real meeting."""
        matches, inputs = self._matches[people], self._real.study.inputs
        share = self._real.members / people
        rows = share * inputs["synthetic"].rows / inputs["members"].rows
        tries = np.clip(matches.tries / np.maximum(matches.own, 1), rows, _MOST_NOVELTY * rows)
        return np.asarray(2 * share * tries)

    @once
    def _entries(self) -> Entries:
        return Entries.of(self._sources, self._released)

    @once
    def _matches(self) -> dict[int, Matches]:
        limits = list({self._real.count, self._real.members})
        return dict(zip(limits, find_matches(self._entries, limits), strict=True))

    @once
    def _is_open(self) -> Mask:
        """Whether each place's texts are written anew for each person, not taken from a list."""
        members = (each for each in self._sources if each.part == "members")
        names = {each.column for each in members if _is_written_anew(each)}
        return np.array([name in names for name in self._entries.names])

    @once
    def _is_public(self) -> Mask:
        declared = set(self._real.study.reading.public_values)
        declared |= {each.real for each in self._released if each.real and each.column in declared}
        return np.array([name in declared for name in self._entries.names])


def _is_written_anew(real: Written) -> bool:
    if real.nature != "unread":
        return real.nature in ("text", "identifier")
    unique = np.count_nonzero(np.bincount(real.codes) == 1)
    return bool(unique >= max(_FEWEST_OPEN, len(real.codes) / 2))


def _full_names(sources: list[Written]) -> list[Written]:
    """Return each person's first name and surname as one text, as together they name them."""
    joined = []
    for part in dict.fromkeys(each.part for each in sources):
        names = [
            each
            for each in sources
            if each.part == part and roles.is_named_as_name(each.column.rpartition(".")[2])
        ]
        if len(names) < 2:
            continue
        people, texts = reduce(np.intersect1d, (each.owners for each in names)), []
        for each in names:
            present, firsts = np.unique(each.owners, return_index=True)
            texts.append(each.texts.take(each.codes[firsts[present.searchsorted(people)]]))
        column, whole = " ".join(n.column for n in names), pc.binary_join_element_wise(*texts, " ")
        codes = np.arange(len(people))
        joined.append(Written(column, part, "identifier", whole, codes, people, column))
    return joined
