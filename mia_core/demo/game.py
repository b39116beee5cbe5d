"""The game in which a visitor plays the attacker, on the fictional hospital alone."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pandas as pd

from mia_core.demo.lesson import KNOWN_TO_A_NEIGHBOUR
from mia_core.demo.scenarios import hospital_copy, hospital_protected

# Four facts give too slight an edge against avatars to be felt in a few guesses.
RELEASES = {"leaky": hospital_copy, "safe": hospital_protected}
GUESSES = 6
# Neighbours are drawn among the women whose facts are in this rarest share, members or not.
_UNUSUAL = 0.3


@dataclass(frozen=True)
class Turn:
    release: str
    facts: dict[str, object]
    is_member: bool
    coin_says_member: bool


@dataclass
class Game:
    """The turns against the leaky release come first. Each neighbour is a member by a toss."""

    turns: list[Turn]
    guesses: list[bool] = field(default_factory=list)
    # The truth about the last guess is still on show.
    is_revealing: bool = False

    @classmethod
    def deal(cls, rng: np.random.Generator) -> "Game":
        people = {
            is_member: iter(rng.permutation(len(_neighbours(is_member))))
            for is_member in (True, False)
        }
        turns = []
        for release in np.repeat(list(RELEASES), GUESSES):
            is_member, coin = map(bool, rng.integers(2, size=2))
            row = _neighbours(is_member).iloc[next(people[is_member])]
            facts = {name: row[name] for name in KNOWN_TO_A_NEIGHBOUR}
            turns.append(Turn(str(release), facts, is_member, coin))
        return cls(turns)

    @property
    def place(self) -> int:
        """That of the turn on show, or the number of turns once the game is over."""
        return len(self.guesses) - self.is_revealing

    def guess(self, place: int, is_member: bool) -> None:
        """Answer the turn at ``place``. A second click on it changes nothing."""
        if place == len(self.guesses) < len(self.turns):
            self.guesses.append(is_member)
            self.is_revealing = True

    def score(self, release: str) -> tuple[int, int, int]:
        """Return the visitor's right guesses, the coin's, and how many were made."""
        played = zip(self.turns, self.guesses, strict=False)
        own = [(turn, guess) for turn, guess in played if turn.release == release]
        visitor = sum(guess == turn.is_member for turn, guess in own)
        return visitor, sum(turn.coin_says_member == turn.is_member for turn, _ in own), len(own)


def search(turn: Turn, facts: Collection[str]) -> pd.DataFrame:
    """Return the released rows that share these facts with the neighbour."""
    rows = _release(turn.release)
    for name in facts:
        rows = rows[rows[name] == turn.facts[name]]
    return rows


@cache
def _release(name: str) -> pd.DataFrame:
    return RELEASES[name]()["synthetic"]


@cache
def _neighbours(is_member: bool) -> pd.DataFrame:
    frames = hospital_copy()
    people = pd.concat({True: frames["members"], False: frames["holdout"]})[KNOWN_TO_A_NEIGHBOUR]
    shares = [people.groupby(n, observed=True)[n].transform("size") for n in KNOWN_TO_A_NEIGHBOUR]
    commonness = np.prod(shares, axis=0, dtype=float)
    is_unusual = (commonness <= np.quantile(commonness, _UNUSUAL)) & (people["sex"] == "F")
    return pd.DataFrame(people[is_unusual & (people.index.get_level_values(0) == is_member)])
