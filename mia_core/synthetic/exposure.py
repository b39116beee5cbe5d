"""Who an attack recognises, and through which columns."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
import pandas as pd

from mia_core.arrays import Floats, Mask
from mia_core.evidence.attack import most_exposing
from mia_core.evidence.auc import Rate, Z, estimate_auc
from mia_core.findings import SMALLEST_GROUP
from mia_core.synthetic.attacks.campaign import Campaign
from mia_core.tables.frames import to_frame
from mia_core.tables.table import Study

FALSE_ALARMS = 0.01
OUTLIER_SHARE = 0.1
_MOST_LISTED = 8


@dataclass(frozen=True)
class Group:
    """``kind`` is outliers, typical, lowest, highest, gap or level.

    ``exposed`` is None when it is under 10, or leaves under 10 people out, so that no count
    describes a handful of people.
    """

    kind: str
    members: int
    exposed: int | None
    column: str | None = None
    level: str | None = None


@dataclass(frozen=True)
class LeakingColumn:
    """``through`` is values (exact reuse) or closeness; ``rate`` is this column's signal alone."""

    column: str
    through: str
    rate: Rate


@dataclass(frozen=True)
class Exposure:
    """Members that ``attack`` recognises at one threshold, set for 1% false alarms."""

    attack: str
    by_profile: tuple[Group, ...]
    groups: tuple[Group, ...]
    columns: tuple[LeakingColumn, ...]


def measure_exposure(campaign: Campaign, study: Study) -> Exposure:
    attack = most_exposing(campaign.attacks)
    columns = leaking_columns(campaign)
    if attack.tpr_at_1pct_fpr is None:
        return Exposure(attack.name, (), (), columns)
    is_member = campaign.target_is_member
    is_accused = _accused(campaign.on_targets(attack.name), is_member)

    def count(kind: str, rows: Mask, column: str | None = None, level: str | None = None) -> Group:
        members, exposed = int((rows & is_member).sum()), int((rows & is_member & is_accused).sum())
        is_safe = exposed >= SMALLEST_GROUP and not 0 < members - exposed < SMALLEST_GROUP
        return Group(kind, members, exposed if is_safe else None, column, level)

    isolation = campaign.scene.whitened.isolation / campaign.scene.whitened.copies
    is_outlier = isolation > np.quantile(isolation, 1 - OUTLIER_SHARE)
    profiles = count("outliers", is_outlier), count("typical", ~is_outlier)
    if any(group.exposed is None for group in profiles):
        # One count and the total would give away the other.
        profiles = replace(profiles[0], exposed=None), replace(profiles[1], exposed=None)
    ranked = []
    for kind, rows, column, level in _subgroups(campaign, study):
        group = count(kind, rows, column, level)
        if group.exposed and group.members <= is_member.sum() - SMALLEST_GROUP:
            # A group whose outsiders are accused just as often is unusual, not exposed.
            wrongly = (rows & ~is_member & is_accused).sum() / max(1, (rows & ~is_member).sum())
            ranked.append((_lowest_plausible(group.exposed, group.members) - wrongly, group))
    ranked.sort(key=lambda item: -item[0])
    return Exposure(
        attack=attack.name,
        by_profile=profiles if min(g.members for g in profiles) >= SMALLEST_GROUP else (),
        groups=tuple(group for margin, group in ranked[:_MOST_LISTED] if margin > FALSE_ALARMS),
        columns=columns,
    )


def exposed_members(campaign: Campaign, study: Study) -> pd.DataFrame:
    """Personal data: the members recognised at 1% false alarms, the most exposed first."""
    scored, scores = campaign.scored(most_exposing(campaign.attacks).name)
    is_member = campaign.is_member[scored]
    picked = np.flatnonzero(is_member & _accused(scores, is_member))
    rows = campaign.origins[scored[picked[np.argsort(scores[picked], kind="stable")]]]
    frame = to_frame(study.tables["members"].take(rows), study)
    scope = "" if len(scored) == len(campaign.origins) else f" (of {is_member.sum()} sampled)"
    frame.insert(0, f"PERSONAL DATA: row among the members{scope}", rows + 1)
    return frame


def _accused(scores: Floats, is_member: Mask) -> Mask:
    outsiders = np.sort(scores[~is_member])
    return scores < float(outsiders[int(FALSE_ALARMS * len(outsiders))])


def _subgroups(campaign: Campaign, study: Study) -> Iterator[tuple[str, Mask, str, str | None]]:
    """Quantities are cut at their quartiles, whose values are never named."""
    scene = campaign.scene
    for name, (ranks, _) in scene.ranks.items():
        yield "lowest", ranks[scene.targets] < 0.25, name, None
        yield "highest", ranks[scene.targets] > 0.75, name, None
    for name, codes in scene.candidates.take(scene.targets).categories.items():
        sizes = np.bincount(codes[campaign.target_is_member])
        for code in np.argsort(-sizes, kind="stable")[:50]:
            if sizes[code] >= SMALLEST_GROUP:
                label = study.levels[name][int(code)].as_py()
                yield "level" if code else "gap", codes == code, name, label


def _lowest_plausible(hits: int, size: int) -> float:
    """Wilson's lower bound, so that small groups do not top the list by luck."""
    margin = Z * np.sqrt(hits * (size - hits) / size + Z**2 / 4)
    return float((hits + Z**2 / 2 - margin) / (size + Z**2))


def leaking_columns(campaign: Campaign) -> tuple[LeakingColumn, ...]:
    scene, is_member = campaign.scene, campaign.target_is_member
    signals = [(name, "values", -odds[scene.targets]) for name, odds in scene.reused.items()]
    signals += [(name, "closeness", gaps) for name, gaps in _column_gaps(campaign)]
    z = NormalDist().inv_cdf(1 - 0.025 / max(1, len(signals)))
    found: dict[str, LeakingColumn] = {}
    for name, through, scores in signals:
        auc = estimate_auc(scores[is_member], scores[~is_member])
        is_clear = auc.value - 0.5 > z * auc.standard_error
        if is_clear and (name not in found or auc.value > found[name].rate.auc):
            found[name] = LeakingColumn(name, through, auc.rate)
    return tuple(sorted(found.values(), key=lambda column: -column.rate.auc)[:_MOST_LISTED])


def _column_gaps(campaign: Campaign) -> Iterator[tuple[str, Floats]]:
    """For each column, the gap to the nearest synthetic row less that to the nearest real one."""
    scene, rows = campaign.scene, campaign.scene.targets
    synthetic, real = scene.ranked.to_release.rows[:, 0], scene.ranked.nearest_candidate
    for name, (ranks, released) in scene.ranks.items():
        yield name, abs(ranks[rows] - released[synthetic]) - abs(ranks[rows] - ranks[real])
    for name, codes in scene.candidates.categories.items():
        differs = codes[rows] != scene.release.columns[name][synthetic]
        yield name, differs.astype(float) - (codes[rows] != codes[real])
