"""What an attacker achieves who knows only a few columns."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from mia_core.base.arrays import Floats, Mask
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent, stage
from mia_core.base.threads import in_threads
from mia_core.evidence.attack import AttackEvidence, Interval, most_exposing, weigh_attack
from mia_core.evidence.p_values import by_side
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.registry import ATTACKS

# The numbers of columns that are tried, before all of them.
_COUNTS = (1, 2, 3, 4, 6, 8, 12, 18, 27)
# One person in so many serves to choose the columns, and is then not measured.
_CHOOSERS = 3
# With fewer, too few outsiders would be left to measure 1% of false alarms on.
FEWEST_OUTSIDERS = FEWEST_HOLDOUT_ROWS * _CHOOSERS // (_CHOOSERS - 1)


@dataclass(frozen=True)
class KnowledgePoint:
    """What one attack achieves for someone who knows these columns alone."""

    columns: tuple[str, ...]
    auc: float
    auc_interval: Interval
    tpr_at_1pct_fpr: float
    tpr_at_1pct_fpr_interval: Interval


def measure_by_knowledge(
    assessment: Assessment, progress: Progress = silent
) -> tuple[KnowledgePoint, ...]:
    """Return a point for each number of columns, from one to all. Each adds to the one before.

    There is none if the people are too few to choose on one part and measure on the rest.
    """
    game = assessment.game((), stage(progress, 0, 0.15))
    assert game
    is_chooser = _choosers(game)
    is_member = game.scored_is_member
    fewest = min((is_chooser & side).sum() for side in (is_member, ~is_member))
    if fewest < 2 or (~is_chooser & ~is_member).sum() < FEWEST_HOLDOUT_ROWS:
        return ()
    order = _most_revealing_first(assessment, game, is_chooser, stage(progress, 0.15, 0.4))
    counts, points = [count for count in _COUNTS if count < len(order)], []
    for done, count in enumerate(counts):
        step = _("Attacking with {count} of the columns", count=count)
        progress(0.4 + 0.6 * done / len(counts), step)
        attack = _on_the_others(assessment.new_game(order[:count]).run(), is_chooser)
        points.append(_point(order[:count], attack))
    # No column is chosen here, so this is the figure that the verdict gives.
    return *points, _point(order, most_exposing(game.attacks))


def measure_knowing(
    assessment: Assessment, columns: tuple[str, ...], progress: Progress = silent
) -> KnowledgePoint:
    """Return the figure that a verdict would give, were these the only columns known."""
    return _point(columns, most_exposing(assessment.new_game(columns).run(progress).attacks))


def _point(columns: tuple[str, ...], attack: AttackEvidence) -> KnowledgePoint:
    assert attack.tpr_at_1pct_fpr is not None
    assert attack.tpr_at_1pct_fpr_interval is not None
    return KnowledgePoint(
        columns,
        attack.auc,
        attack.auc_interval,
        attack.tpr_at_1pct_fpr,
        attack.tpr_at_1pct_fpr_interval,
    )


def _on_the_others(game: MembershipGame, is_chooser: Mask) -> AttackEvidence:
    """Return the attack that does best on the choosers, as it does on everyone else."""

    # The combined attack is left out: the choosers' scores would depend on the others' labels.
    blind = [attack for attack in game.attacks if not attack.uses_labels]
    best = max(blind, key=lambda attack: _lead_of(attack.name, game, is_chooser))
    others = game.knowledge.scored[~is_chooser]
    scores = game.on_scored(best.name)[~is_chooser]
    sides = by_side(scores, game.is_member, game.households, others)
    return weigh_attack(best.name, best.knows, *sides)


def _lead_of(attack: str, game: MembershipGame, is_chooser: Mask) -> float:
    suspicion = _suspicion(game.on_scored(attack)[is_chooser])
    return _lead(suspicion, game.scored_is_member[is_chooser])


def _choosers(game: MembershipGame) -> Mask:
    """Return a part of the scored members and of the scored outsiders, by whole households."""
    scored, is_member = game.knowledge.scored, game.scored_is_member
    units = scored if game.households is None else game.households[scored]
    is_chooser = np.zeros(len(scored), dtype=bool)
    for side in (is_member, ~is_member):
        # The candidates are already shuffled.
        is_chooser[side] = pd.factorize(units[side])[0] % _CHOOSERS == _CHOOSERS - 1
    return is_chooser


def _most_revealing_first(
    assessment: Assessment, game: MembershipGame, is_chooser: Mask, progress: Progress
) -> tuple[str, ...]:
    """Order the columns by backward elimination, on the choosers alone.

    A column's worth is its entropy, in nats, plus what the best attack loses without it,
    in standard errors: rare values come first unless the release says otherwise. Going forward
    would not do, as one column alone seldom reveals anything and the first would be random.
    """
    study, knowledge = assessment.study, game.knowledge
    rarity = dict.fromkeys(study.compared, 0.0)
    for name, cells in knowledge.candidates.columns.items():
        if (source := study.source(name)) in rarity:
            entropy = scipy.stats.entropy(pd.Series(cells).value_counts(dropna=False))
            rarity[source] = max(rarity[source], float(entropy))
    order = sorted(rarity, key=lambda name: -rarity[name])
    choosers, is_member = knowledge.scored[is_chooser], game.scored_is_member[is_chooser]
    played = [each for each in ATTACKS if any(a.name == each.name for a in game.attacks)]
    best = max(played, key=lambda attack: _lead_of(attack.name, game, is_chooser))

    def suspicion(columns: Sequence[str]) -> Floats:
        names = [name for name in knowledge.candidates.columns if study.source(name) in columns]
        if not names:
            return np.zeros(len(choosers))
        tables = knowledge.candidates.select(names), knowledge.release.select(names)
        share, seed, levels = knowledge.member_share, knowledge.seed, knowledge.level_values
        if (found := best.run(AttackerKnowledge(*tables, choosers, share, seed, levels))) is None:
            return np.zeros(len(choosers))
        is_of_everyone = len(found.values) == len(knowledge.candidates)
        return _suspicion(found.values[choosers] if is_of_everyone else found.values)

    counts = sorted({min(count, len(order)) for count in _COUNTS[1:]}, reverse=True)
    for done, count in enumerate(counts):
        progress(done / len(counts), _("Choosing the most revealing columns"))
        kept = order[:count]
        fewer = ([other for other in kept if other != name] for name in kept)
        together, *without = in_threads(suspicion, [kept, *fewer])
        worth = {
            name: rarity[name] + _lead(together - left, is_member)
            for name, left in zip(kept, without, strict=True)
        }
        order[:count] = sorted(kept, key=worth.__getitem__, reverse=True)
    return tuple(order)


def _suspicion(scores: Floats) -> Floats:
    """Return minus the log of each score's rank, so that the most suspect people weigh most."""
    return np.asarray(-np.log(scipy.stats.rankdata(scores) / len(scores)))


def _lead(suspicion: Floats, is_member: Mask) -> float:
    """Return how much higher it is for members than for outsiders, in standard errors."""
    ours, theirs = suspicion[is_member], suspicion[~is_member]
    error = np.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
    return float((ours.mean() - theirs.mean()) / error) if error > 1e-12 else 0.0
