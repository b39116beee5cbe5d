"""What an attacker achieves who knows only a few columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
import scipy

from mia_core.base.arrays import Floats, Ints, Mask, mid_ranks
from mia_core.base.cores.threads import in_threads
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent, stage
from mia_core.evidence.attack import Interval, weigh_attack
from mia_core.evidence.auc import share_below
from mia_core.evidence.p_values import by_side
from mia_core.evidence.power import FEWEST_HOLDOUT_ROWS
from mia_core.synthetic.assessment import Assessment
from mia_core.synthetic.attacks.game import MembershipGame
from mia_core.synthetic.attacks.knowledge import AttackerKnowledge
from mia_core.synthetic.attacks.registry import ATTACKS
from mia_core.tables.table import Study

# The numbers of columns that are tried, before all of them.
_COUNTS = (1, 2, 3, 4, 6, 8, 12, 18, 27)
# The people of the last fold serve to choose the columns, and are then not measured.
_FOLDS = 3
_CHOOSERS = _FOLDS - 1
# Free text comes first if it leads by this many standard errors, and otherwise last.
_CLEAR_LEAD = 3
# With fewer, too few outsiders would be left to measure 1% of false alarms on.
FEWEST_OUTSIDERS = FEWEST_HOLDOUT_ROWS * _FOLDS // (_FOLDS - 1)


@dataclass(frozen=True)
class KnowledgePoint:
    """What the attacks achieve for someone who knows these columns alone."""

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
    folds = _folds(game)
    is_chooser = folds == _CHOOSERS
    is_member = game.scored_is_member
    fewest = min((is_chooser & side).sum() for side in (is_member, ~is_member))
    if fewest < 2 or (~is_chooser & ~is_member).sum() < FEWEST_HOLDOUT_ROWS:
        return ()
    order = _most_revealing_first(assessment, game, is_chooser, stage(progress, 0.15, 0.4))
    counts, points = [count for count in _COUNTS if count < len(order)], []
    for done, count in enumerate(counts):
        step = _("Attacking with {count} of the columns", count=count)
        progress(0.4 + 0.6 * done / len(counts), step)
        points.append(
            _measured(order[:count], assessment.new_game(order[:count]), folds, [_CHOOSERS])
        )
    return *points, _measured(order, game, folds)


def measure_knowing(
    assessment: Assessment, columns: tuple[str, ...], progress: Progress = silent
) -> KnowledgePoint:
    """Return the point of columns that the user chose, measured on everyone."""
    game = assessment.new_game(columns)
    game.score(progress)
    return _measured(columns, game, _folds(game))


def facts_of(study: Study) -> list[str]:
    """Return the columns that an attacker could use: those compared, then those of free text."""
    texts = (entry.real for entry in study.coverage if "as_text" in entry.changes)
    return list(dict.fromkeys([*study.compared, *filter(None, texts)]))


def _measured(
    columns: tuple[str, ...], game: MembershipGame, folds: Ints, choosing: Sequence[int] = ()
) -> KnowledgePoint:
    """Score each fold by the attack that does best on other people, so that no choice flatters it.

    Those are the ``choosing`` folds, which are then left out, or else all the other folds.
    """
    is_member, scores = game.scored_is_member, np.zeros(len(folds))
    ranks = [mid_ranks(game.on_scored(attack.name)) for attack in game.score()]
    for fold in range(_FOLDS):
        others = np.isin(folds, choosing) if choosing else folds != fold
        best = max(ranks, key=partial(_strength, is_member=is_member, among=others))
        scores[folds == fold] = best[folds == fold]
    kept = ~np.isin(folds, choosing)
    sides = by_side(scores[kept], game.is_member, game.households, game.knowledge.scored[kept])
    found = weigh_attack("", "", *sides)
    share, interval = found.tpr_at_1pct_fpr, found.tpr_at_1pct_fpr_interval
    assert share is not None
    assert interval is not None
    return KnowledgePoint(columns, found.auc, found.auc_interval, share, interval)


def _strength(scores: Floats, is_member: Mask, among: Mask) -> float:
    """Return minus the mean log of the false alarms that it takes to recognise each member."""
    members, outsiders = scores[among & is_member], scores[among & ~is_member]
    return float(-np.log(share_below(members, outsiders) + 1 / len(outsiders)).mean())


def _folds(game: MembershipGame) -> Ints:
    """Deal the scored members, and the scored outsiders, into folds of whole households."""
    scored, is_member = game.knowledge.scored, game.scored_is_member
    units = scored if game.households is None else game.households[scored]
    folds = np.zeros(len(scored), dtype=np.int64)
    for side in (is_member, ~is_member):
        # The candidates are already shuffled.
        folds[side] = pd.factorize(units[side])[0] % _FOLDS
    return folds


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
    best = max(
        played, key=lambda a: _strength(game.on_scored(a.name), game.scored_is_member, is_chooser)
    )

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
    telling = [
        name
        for name, through, scores in game.scores_by_column
        if through == "text" and _lead(_suspicion(scores[is_chooser]), is_member) > _CLEAR_LEAD
    ]
    facts = facts_of(study)
    return tuple(dict.fromkeys([*(name for name in telling if name in facts), *order, *facts]))


def _suspicion(scores: Floats) -> Floats:
    """Return minus the log of each score's rank, so that the most suspect people weigh most."""
    return np.asarray(-np.log(mid_ranks(scores) / len(scores)))


def _lead(suspicion: Floats, is_member: Mask) -> float:
    """Return how much higher it is for members than for outsiders, in standard errors."""
    ours, theirs = suspicion[is_member], suspicion[~is_member]
    error = np.sqrt(ours.var() / len(ours) + theirs.var() / len(theirs))
    return float((ours.mean() - theirs.mean()) / error) if error > 1e-12 else 0.0
