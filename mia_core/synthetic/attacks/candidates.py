"""The people whom the attacks score."""

import numpy as np

from mia_core.base.arrays import Ints
from mia_core.base.cores.once import once
from mia_core.space.projection import Projection
from mia_core.synthetic.sampling import draw_sample
from mia_core.tables.table import Table, content_order, stack


class Candidates:
    """Members and holdout, pooled and shuffled. No attack sees ``origins`` or ``is_member``."""

    def __init__(
        self,
        members: Table,
        holdout: Table,
        seed: int,
        ordered: Ints | None = None,
        scored: Ints | None = None,
    ) -> None:
        """``ordered`` is the `pooled_order` of these people, if it was taken from other columns
        or leaves rows out.

        ``scored`` replaces the sample of a large table, as places among members and holdout.
        """
        ordered = pooled_order(members, holdout) if ordered is None else ordered
        self.seed = seed
        # Searches give ties to the lower index, which unshuffled would always be a member's.
        shuffle = np.random.default_rng(seed).permutation(len(ordered))
        # Where each candidate stands among the members followed by the holdout.
        self.origins = ordered[shuffle]
        self.is_member = self.origins < len(members)
        self.table = stack(members, holdout).take(self.origins)
        inside = int(self.is_member.sum())
        self.sample = draw_sample(inside, len(ordered) - inside, seed)
        self.scored = np.arange(len(self.origins))
        if scored is not None:
            self.scored = np.flatnonzero(np.isin(self.origins, scored))
        elif self.sample:
            drawn = np.append(self.sample.members, inside + self.sample.holdout)
            self.scored = np.flatnonzero(np.isin(shuffle, drawn))

    @property
    def member_share(self) -> float:
        return float(self.is_member.mean())

    @once
    def projection(self) -> Projection:
        return Projection(self.table)


def pooled_order(members: Table, holdout: Table) -> Ints:
    """The members, then the holdout, each in an order that no sorting of the file changes."""
    order = content_order(members, holdout)
    return np.append(order[order < len(members)], order[order >= len(members)])
