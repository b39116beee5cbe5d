import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.samples import three_tables

from mia_core.synthetic.explanations.people_map import PeopleMap
from mia_core.synthetic.metrics.distances import opposite_distances
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release


def mapped(tables):
    own = assess_release(tables, Reading())
    space = own.population.space
    points = {part: space.project(table, 4) for part, table in own.study.tables.items()}
    return own, points, PeopleMap(own.study, space, 4, own.seed, is_paired=own.is_paired)


@pytest.mark.parametrize("part", ["members", "holdout"])
def test_the_ratio_is_the_score_of_the_normalised_rate(part):
    own, points, people = mapped(three_tables())
    to_release = cdist(points[part].coordinates, points["synthetic"].coordinates).min(axis=1)
    opposite = getattr(opposite_distances(points["members"], points["holdout"], own.seed), part)
    ratios = [people.around(part, row).ratio for row in range(len(to_release))]
    assert ratios == pytest.approx(to_release / opposite[:, 0])


def test_without_a_holdout_the_map_counts_as_hidden_rate_does():
    tables = three_tables()
    own, points, people = mapped({part: tables[part] for part in ("members", "synthetic")})
    around = [people.around("members", row) for row in range(120)]
    hidden = [near.own_avatar.distance > near.released.distance for near in around]
    assert 0 < sum(hidden) < 120
    assert 100 * np.mean(hidden) == pytest.approx(own.views.rates(4).hidden_rate)
    apart = cdist(points["members"].coordinates, points["members"].coordinates)
    assert [near.real.row for near in around] == apart.argsort(axis=1)[:, 1].tolist()
