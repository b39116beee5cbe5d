"""Each attack against a naive implementation, which loops over people and conditions."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from mia_core.evidence.excess import weigh_excess
from mia_core.space.ranks import RankSpace
from mia_core.synthetic.criteria.attempt import Attempt, Setting
from mia_core.synthetic.criteria.inference import infer
from mia_core.synthetic.criteria.linkability import link_halves
from mia_core.synthetic.criteria.random_tree import predict
from mia_core.synthetic.criteria.singling_out import single_out
from mia_core.tables.table import Table

NAMES = ("a", "b", "c", "d", "ward")


@pytest.fixture(params=range(3))
def tables(request):
    """The release blurs some people, and reuses the exact values of others."""
    rng = np.random.default_rng(request.param)
    real = {name: rng.lognormal(size=150) for name in NAMES[:4]}
    real["ward"] = rng.integers(1, 4, 150)
    release = {name: cells[:90].copy() for name, cells in real.items()}
    for name in NAMES[:4]:
        release[name] *= np.exp(rng.normal(0, 0.2, 90) * (rng.random(90) < 0.7))
    return real, release


def setting(real, release, known=NAMES):
    space, everyone = RankSpace(Table(real), Table(release)), np.arange(len(real["ward"]))
    return Setting(space, everyone, {name: (name,) for name in real}, tuple(known), 0)


def rank(real, name, values):
    ordered = np.sort(real[name])
    return np.interp(values, ordered, (np.arange(len(ordered)) + 0.5) / len(ordered))


def rank_distances(real, release, names):
    squares = 0
    for name in names:
        if name == "ward":
            squares = squares + 2 * 0.15**2 * (real[name][:, None] != release[name])
        else:
            ours, theirs = (rank(real, name, table[name]) for table in (real, release))
            squares = squares + (ours[:, None] - theirs) ** 2
    return squares


def test_a_region_singles_out_whoever_is_alone_in_it(tables):
    real, release = tables

    def scaled(table):
        columns = [table[name] / release[name].std() for name in NAMES[:4]]
        for level in (1, 2, 3):
            columns.append((table["ward"] == level) / np.mean(release["ward"] == level) ** 0.5)
        return np.column_stack(columns)

    between = cdist(scaled(release), scaled(real))
    spacing = np.sort(cdist(scaled(release), scaled(release)), axis=1)[:, 1:6].mean(axis=1)
    alone = set()
    for row in range(90):
        for share in (0.2, 0.35, 0.5, 0.65, 0.8):
            inside = np.flatnonzero(between[row] < share * spacing[row])
            if len(inside) == 1 and row in between[:, inside[0]].argsort()[:2]:
                alone.add(inside[0])
    found = single_out(setting(real, release))[Attempt("region")]
    assert set(np.flatnonzero(found.succeeded)) == alone
    assert 20 < len(alone) < 120


@pytest.mark.parametrize(("method", "width"), [("value", 1), ("pair", 2)])
def test_a_rare_value_singles_out_its_only_holder(tables, method, width):
    real, release = (
        {n: (c * (1 + 6 * place)).round() for place, (n, c) in enumerate(t.items())} for t in tables
    )
    for table in (real, release):
        table["ward"] = table["ward"].astype(int)
    alone = set()
    for row in range(90):

        def rarity(name, row=row):
            return (release[name] == release[name][row]).sum(), -len(set(release[name]))

        for names in combinations(sorted(NAMES, key=rarity)[:3], width):
            fits = np.flatnonzero(np.all([real[n] == release[n][row] for n in names], axis=0))
            alone |= set(fits) if len(fits) == 1 else set()
    found = single_out(setting(real, release))[Attempt(method)]
    assert set(np.flatnonzero(found.succeeded)) == alone
    assert alone


@pytest.mark.parametrize("count", [1, 5, 10])
def test_halves_are_joined_when_their_lists_share_a_row(tables, count):
    party = ("a", "c")
    lists = [
        rank_distances(*tables, names).argsort(axis=1)[:, :count]
        for names in (party, ("b", "d", "ward"))
    ]
    joined = [bool(set(ours) & set(theirs)) for ours, theirs in zip(*lists, strict=True)]
    found = link_halves(setting(*tables), party)[Attempt("closest_rows", party, neighbours=count)]
    assert found.succeeded.tolist() == joined
    assert any(joined)


@pytest.mark.parametrize("known", [NAMES, ("a", "b")])
def test_a_value_is_guessed_from_the_nearest_row_on_the_other_columns(tables, known):
    (real, release), found = tables, infer(setting(*tables, known), ())
    secrets = [name for name in NAMES if name not in known] or NAMES
    assert {attempt.columns[0] for attempt in found} == set(secrets)
    for secret in secrets:
        rows = rank_distances(real, release, [n for n in known if n != secret]).argmin(axis=1)
        guess, truth = release[secret][rows], real[secret]
        if secret != "ward":
            guess, truth = rank(real, secret, guess), rank(real, secret, truth)
        right = abs(guess - truth) <= 0.05 + 1e-9
        assert found[Attempt("nearest_row", (secret,))].succeeded.tolist() == right.tolist()


def test_no_guess_reads_the_value_that_it_guesses():
    """On a table wide enough for columns to share a search."""
    rng = np.random.default_rng(0)
    real, release = ({f"x{n}": rng.random(600) for n in range(11)} for _ in range(2))
    for table in (real, release):
        table["ward"] = rng.integers(1, 11, 600)
    for attempt, found in infer(setting(real, release, list(real)), ()).items():
        assert found.succeeded.mean() < 0.15, attempt


@pytest.mark.parametrize(("hits", "sizes"), [((56, 48), (70, 80)), ((5, 0), (56, 29))])
def test_the_excess_has_fishers_test_and_newcombes_interval(hits, sizes):
    found = weigh_excess(hits, sizes, 1)
    table = [[hit, size - hit] for hit, size in zip(hits, sizes, strict=True)]
    assert found.p_value == pytest.approx(stats.fisher_exact(table, "greater").pvalue)
    # Newcombe (1998), table II, method 10.
    published = {(56, 48): (0.0524, 0.3339), (5, 0): (-0.0381, 0.1926)}[hits]
    assert found.excess_interval == pytest.approx(published, abs=1e-4)
    assert weigh_excess(hits, sizes, 3).p_value == pytest.approx(min(1, 3 * found.p_value))


@pytest.mark.parametrize("is_category", [False, True])
def test_random_trees_guess_as_well_as_scikit_learns_and_remember_every_row(is_category):
    rng = np.random.default_rng(0)
    features = np.hstack([rng.random((1_500, 5)), rng.random((1_500, 6)) < 0.2]).astype(np.float32)
    truth = features[:, 0] + features[:, 1] * features[:, 5] + 0.2 * rng.random(1_500)
    truth = (truth * (3 if is_category else 10**6)).astype(int)
    seen, values = features[:700], truth[:700]
    target = (values, np.ones(700, int)) if is_category else (np.zeros(700, int), values)
    lines = (np.vstack([seen, features]).T * 2**24).astype(np.int32, order="C")
    ours = np.array([predict(lines, *target, seed) for seed in range(100)])
    kind = ExtraTreeClassifier if is_category else ExtraTreeRegressor
    trees = (kind(max_features="sqrt", random_state=seed) for seed in range(100))
    theirs = np.array([tree.fit(seen, values).predict(features) for tree in trees])
    np.testing.assert_allclose(ours[:, :700], theirs[:, :700])
    assert abs(ours - truth).mean() == pytest.approx(abs(theirs - truth).mean(), rel=0.08)
