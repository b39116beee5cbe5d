import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist, pdist
from support.samples import people, typed

from mia_core.space import projection
from mia_core.space.neighbours import nearest_distance
from mia_core.space.points import distances
from mia_core.space.projection import Projection
from mia_core.tables.table import Table


def naive_famd(members, *others):
    """The definition, written out densely."""

    def encode(frame):
        blocks = []
        for name, fitted in members.items():
            if fitted.dtype.kind == "f":
                mean = fitted.mean()
                blocks.append((frame[name].fillna(mean) - mean) / fitted.fillna(mean).std(ddof=0))
            else:
                shares = fitted.value_counts(normalize=True)
                blocks += [((frame[name] == v) - p) / np.sqrt(p) for v, p in shares.items()]
        return np.column_stack(blocks)

    _, singular, axes = np.linalg.svd(encode(members), full_matrices=False)
    return [encode(frame) @ axes[singular > 1e-8].T for frame in (members, *others)]


def all_pairs(a, b):
    rows, columns = np.indices((len(a), len(b))).reshape(2, -1)
    return distances(a, rows, b, columns).reshape(len(a), len(b))


def with_towns(rows, seed, towns):
    town = np.random.default_rng(seed).zipf(1.3, rows) % towns
    frame = people(rows, seed).astype({"age": float, "stage": str})
    return frame.assign(town=[f"town {number}" for number in town])


def assert_agrees_with_saiph(frame, for_saiph):
    saiph = pytest.importorskip("saiph", reason="saiph does not run on Python 3.14 or later")
    expected = saiph.fit_transform(for_saiph)[0].to_numpy()
    members = typed(members=frame)["members"]
    found = Projection(members).project(members, "all").coordinates
    np.testing.assert_allclose(np.abs(found), np.abs(expected[:, : found.shape[1]]), atol=1e-8)
    np.testing.assert_allclose(expected[:, found.shape[1] :], 0, atol=1e-8)


def test_agrees_with_saiph_on_a_mixed_table():
    frame = people(300, 0).drop(columns="income")
    assert_agrees_with_saiph(frame, frame.astype({"stage": str}))


def test_agrees_with_saiph_on_the_aids_trial(real_data):
    frame = pd.read_csv(real_data / "aids/split0/members.csv")
    coded = dict.fromkeys(frame.columns[frame.nunique() <= 5], str)
    assert_agrees_with_saiph(frame, frame.fillna(frame.mean()).astype(coded))


@pytest.mark.parametrize("ncp", [3, "all"])
@pytest.mark.parametrize("dense_cells", [10**9, 0], ids=["dense", "sparse"])
def test_gaps_and_unseen_levels_follow_the_definition(monkeypatch, dense_cells, ncp):
    monkeypatch.setattr(projection, "_MOST_DENSE_CELLS", dense_cells)
    members, others = with_towns(400, 1, 60), with_towns(80, 2, 200)
    others.loc[:5, "region"] = "abroad"
    assert set(others["town"]) - set(members["town"])
    tables = typed(members=members, holdout=others)
    space = Projection(tables["members"])
    ours = [space.project(tables[part], ncp) for part in ("members", "holdout")]
    naive = [block[:, : None if ncp == "all" else ncp] for block in naive_famd(members, others)]
    assert bool(ours[0].levels) == (dense_cells == 0 and ncp == "all")
    for a, b in [(0, 1), (1, 1)]:
        np.testing.assert_allclose(
            all_pairs(ours[a], ours[b]), cdist(naive[a], naive[b]), atol=1e-6
        )


def test_more_columns_than_rows():
    rng = np.random.default_rng(0)
    members, others = (pd.DataFrame(rng.normal(size=(20, 50))) for _ in range(2))
    tables = typed(members=members, holdout=others)
    space = Projection(tables["members"])
    assert space.rank == space.components(40) == 19
    found = all_pairs(*(space.project(table, "all") for table in tables.values()))
    np.testing.assert_allclose(found, cdist(*naive_famd(members, others)), atol=1e-7)


def test_equal_rows_get_bit_equal_coordinates_wherever_they_stand():
    members = typed(members=people(501, 0))["members"]
    space, picked = Projection(members), np.random.default_rng(0).integers(501, size=77)
    whole = space.project(members, "all").coordinates
    assert np.array_equal(space.project(members.take(picked), "all").coordinates, whole[picked])


def test_a_constant_column_adds_nothing():
    frame = people(50, 0)
    tables = [typed(members=f)["members"] for f in (frame, frame.assign(rate=0.1, site="A"))]
    plain, padded = (Projection(table).project(table, "all").coordinates for table in tables)
    assert np.array_equal(plain, padded)


def test_equal_rows_of_a_wide_table_coincide_and_distances_are_kept():
    cells = np.random.default_rng(0).normal(size=(1500, 130))
    cells[[700, 1499]] = cells[3]
    table = Table({str(place): column for place, column in enumerate(cells.T)})
    projection = Projection(table)
    points, alone = (projection.project(t, "all") for t in (table, table.take(slice(3, 4))))
    assert points.groups()[[700, 1499]].tolist() == [3, 3]
    assert nearest_distance(alone, points) == 0
    expected = pdist(cells[:20] / cells.std(axis=0))
    np.testing.assert_allclose(pdist(points.coordinates[:20]), expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_axes_of_a_search_keep_the_distances_of_the_components(seed):
    members, others = (
        people(rows, seed + rows).select_dtypes(["float", "str"]) for rows in (150, 40)
    )
    # A derived column leaves the rank short, and the others' rows outside the members' span.
    members["twice"], others["twice"] = 2 * members["weight"], 3 * others["weight"]
    tables = typed(members=members, holdout=others)
    space, (ours, theirs) = Projection(tables["members"]), naive_famd(members, others)
    found = [space.for_search(table, "all").coordinates for table in tables.values()]
    np.testing.assert_allclose(cdist(*found), cdist(ours, theirs), rtol=1e-7)
    spreads = np.maximum(ours.std(axis=0), 0.1)
    found = [space.whitened(table).coordinates for table in tables.values()]
    np.testing.assert_allclose(cdist(*found), cdist(ours / spreads, theirs / spreads), rtol=1e-7)
