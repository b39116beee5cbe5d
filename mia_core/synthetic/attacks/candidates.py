"""The people whom the attacks score."""

from functools import cached_property

import numpy as np

from mia_core.space.projection import Projection
from mia_core.synthetic.sampling import draw_sample
from mia_core.tables.table import Table, stack


class Candidates:
    """Members and holdout, pooled and shuffled. No attack sees ``origins`` or ``is_member``."""

    def __init__(self, members: Table, holdout: Table, seed: int) -> None:
        self.seed = seed
        # Where each candidate stands among the members followed by the holdout. Searches give
        # ties to the lower index, which unshuffled would always be a member's.
        self.origins = np.random.default_rng(seed).permutation(len(members) + len(holdout))
        self.is_member = self.origins < len(members)
        self.table = stack(members, holdout).take(self.origins)
        self.sample = draw_sample(len(members), len(holdout), seed)
        self.scored = np.arange(len(self.origins))
        if self.sample:
            drawn = np.append(self.sample.members, len(members) + self.sample.holdout)
            self.scored = np.flatnonzero(np.isin(self.origins, drawn))

    @property
    def member_share(self) -> float:
        return float(self.is_member.mean())

    @cached_property
    def projection(self) -> Projection:
        return Projection(self.table)
