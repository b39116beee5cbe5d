"""An attack on releases whose columns have drifted from the real ones, by design or not."""

from dataclasses import replace

import numpy as np

from mia_core.base.arrays import Array, Floats
from mia_core.base.i18n import later
from mia_core.synthetic.attacks.attack import Scores, attack
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.proximity import calibrated_distance
from mia_core.tables.cells import Cells
from mia_core.tables.matching.counts import Counts
from mia_core.tables.matching.forms.scales import by_rank
from mia_core.tables.table import Study, Table
from mia_core.tables.values.roles import MOST_CODED_VALUES

# In ranks from 0 to 1: a smaller shift hardly changes who is nearest.
_SMALLEST_SHIFT = 0.03


@attack(
    "population",
    later("Calibrated, realigned"),
    later("The same, once columns that have shifted are moved back onto the population."),
)
def realigned(knowledge: AttackerKnowledge) -> Scores | None:
    """The attacker moves each shifted column back onto the population, and treats categories of
    numbers as numbers. Matching leaves a small shift alone, as it may be the generator's bias."""
    real, released = dict[str, Array](), dict[str, Array]()
    for name, (_, ranks) in knowledge.ranks.items():
        ours, theirs = knowledge.candidates.columns[name], knowledge.release.columns[name]
        ranks = ranks[~np.isnan(theirs)]
        noise = np.sqrt((1 / max(len(ranks), 1) + 1 / len(ours)) / 12)
        if len(ranks) > 1 and abs(ranks.mean() - 0.5) > max(_SMALLEST_SHIFT, 4 * noise):
            counts = Counts.of(theirs)
            released[name] = counts.rewrite(theirs, by_rank(Counts.of(ours), counts))
    for name, values in knowledge.level_values.items():
        if name in knowledge.candidates.columns:
            real[name] = values[knowledge.candidates.columns[name]]
            released[name] = values[knowledge.release.columns[name]]
    if not released:
        return None
    candidates = Table({**knowledge.candidates.columns, **real})
    release = Table({**knowledge.release.columns, **released})
    moved = replace(knowledge, candidates=candidates, release=release, fitted=None, copied=None)
    return Scores(calibrated_distance(moved.ranked))


def level_values(study: Study) -> dict[str, Floats]:
    """Equality alone cannot test a quantity that the user or the source made a category."""
    found = {}
    for column in study.columns:
        if column.role == "categorical" and column.reason in ("chosen", "declared"):
            labels = study.levels[column.name].fill_null("")
            cells = Cells((labels, np.arange(len(labels))))
            for values in (
                cells.numbers.values("point"),
                cells.dates.seconds("day-first"),
                cells.times,
            ):
                if np.isfinite(values).sum() > max(MOST_CODED_VALUES, 0.9 * (len(labels) - 1)):
                    found[column.name] = np.where(np.isfinite(values), values, np.nan)
    return found
