"""Principal components of the encoded table."""

import numpy as np
import scipy
from scipy import sparse

from mia_core.base.arrays import Floats, first_rows, group_equal_rows
from mia_core.base.cores.once import kept_in, once
from mia_core.base.cores.threads import in_threads, single_threaded_blas, slices
from mia_core.base.errors import InputError
from mia_core.base.options import Ncp
from mia_core.space.encoding import Encoding
from mia_core.space.points import Points
from mia_core.tables.table import Study, Table

# Past this many coordinates, a table with many levels gets only the components asked for.
_MOST_DENSE_CELLS = 5_000_000
# Asked for in one go, so that one fit serves the usual choices of ncp.
_LEADING_AXES = 20
_FEW_COMPONENTS, _MOST_SPARSE = 10, 100
_CELLS_AT_ONCE = 1 << 18
_FEWEST_ROWS_AT_ONCE = 1_024
# Below this share of the largest variance, an axis is rounding noise.
_RANK_TOLERANCE = 1e-12
# Whitening must not blow up an axis that is only the rounding of a derived column.
_SMALLEST_SPREAD = 0.1
_MOST_TURNED = 300


class Projection:
    """FAMD fitted on one table."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._encoding = encoding = Encoding(table)
        most_axes = min(len(table) - 1, encoding.dimensions)
        self._is_partial = encoding.has_many_levels and len(table) * most_axes > _MOST_DENSE_CELLS
        self._fits: dict[int, tuple[Floats, Floats]] = {}
        self.rank = most_axes if self._is_partial else len(self._fit(most_axes)[0])

    def components(self, ncp: Ncp) -> int:
        return self.rank if ncp == "all" else min(ncp, self.rank)

    def variance_kept(self, ncp: Ncp) -> float:
        count = self.components(ncp)
        if count == self.rank:
            return 1.0
        return float(self._fit(count)[0][:count].sum() / self._encoding.dimensions)

    def project(self, table: Table, ncp: Ncp) -> Points:
        count = self.components(ncp)
        if self._is_unrotated(count):
            return self._encoding.unrotated(table)
        return self._on_axes(table, self._fit(count)[1][:, :count])

    def for_search(self, table: Table, ncp: Ncp) -> Points:
        """Return points as far apart as those of `project`, on axes that are no components."""
        count = self.components(ncp)
        if count < self.rank or self._is_unrotated(count):
            return self.project(table, ncp)
        return self._on_axes(table, self._turned_back(self._fit(count)[1]))

    def whitened(self, table: Table) -> Points:
        """The same, with an equal weight for all the components."""
        if self._is_unrotated(self.rank):
            points = self._encoding.unrotated(table)
            np.divide(points.coordinates, self._spreads, out=points.coordinates)
            return points
        return self._on_axes(table, self._turned_back(self._fit(self.rank)[1] / self._spreads))

    def _is_unrotated(self, count: int) -> bool:
        return count == 0 or (self._is_partial and count == self.rank)

    @once
    def _spreads(self) -> Floats:
        if self._is_unrotated(self.rank):
            variances = self._encoding.unrotated(self._table).variances()
        else:
            variances = self._fit(self.rank)[0]
        return np.maximum(np.sqrt(variances), _SMALLEST_SPREAD)

    def _turned_back(self, axes: Floats) -> Floats:
        """Rotate them towards the table's own columns, which keeps all distances.

        A cut of the k-d tree then parts one level from the others, where a component mixes them
        all. That halves a search, unless the table is so wide that no cut helps.
        """
        return axes @ self._rotation if self.rank <= _MOST_TURNED else axes

    @once
    def _rotation(self) -> Floats:
        with single_threaded_blas():
            found = scipy.linalg.qr(self._fit(self.rank)[1].T, mode="economic", pivoting=True)
        return np.asarray(found[0], float)

    def _on_axes(self, table: Table, axes: Floats) -> Points:
        axes, count = np.ascontiguousarray(axes), axes.shape[1]
        coordinates, centre = np.empty((len(table), count)), self._encoding.centre @ axes

        # Equal rows need bit-equal coordinates, which BLAS does not give. It is far faster for many
        # components, so its equal rows are then made to agree.
        is_wide = min(count, len(table.columns)) > _MOST_SPARSE and not self._is_partial

        def rotate(block: slice) -> None:
            rows, encoding = table.take(block), self._encoding
            if count <= _FEW_COMPONENTS:
                coordinates[block] = encoding.times(rows, axes) - centre
            else:
                matrix = encoding.matrix(rows)
                coordinates[block] = (matrix.toarray() if is_wide else matrix) @ axes - centre

        if not is_wide:
            in_threads(rotate, _blocks(len(table), len(table.columns)))
            return Points(coordinates)
        with single_threaded_blas():
            in_threads(rotate, _blocks(len(table), self._encoding.width))
        groups = group_equal_rows(table.columns.values(), len(table))
        return Points(coordinates[first_rows(groups)[groups]])

    def _fit(self, count: int) -> tuple[Floats, Floats]:
        """Variances, largest first, and their axes: at least ``count`` where the rank allows."""
        size = min(max(count, _LEADING_AXES), self.rank) if self._is_partial else 0

        def fit() -> tuple[Floats, Floats]:
            variances, axes = self._leading_axes(size) if self._is_partial else self._all_axes()
            order = np.argsort(-variances, kind="stable")
            if not self._is_partial:
                order = order[variances[order] > _RANK_TOLERANCE * variances.max(initial=0)]
            return variances[order], axes[:, order]

        return kept_in(self._fits, size, fit)

    def _all_axes(self) -> tuple[Floats, Floats]:
        table, encoding = self._table, self._encoding
        if encoding.width == 0:
            return np.zeros(0), np.zeros((0, 0))
        if len(table) < encoding.width:
            centred = encoding.matrix(table).toarray() - encoding.centre
            _, singular, axes = scipy.linalg.svd(centred, full_matrices=False)
            return singular**2 / len(table), axes.T

        def scatter_of(block: slice) -> Floats:
            centred = encoding.matrix(table.take(block)).toarray()
            centred -= encoding.centre
            return np.asarray(centred.T @ centred)

        blocks, scatter = _blocks(len(table), encoding.width), np.zeros((encoding.width,) * 2)
        with single_threaded_blas():
            # A few at a time, as each is large on a wide table.
            for some in slices(len(blocks), 8):
                scatter = sum(in_threads(scatter_of, blocks[some]), scatter)
        variances, axes = np.linalg.eigh(scatter / len(table))
        return variances, axes

    def _leading_axes(self, count: int) -> tuple[Floats, Floats]:
        from scipy.sparse.linalg import LinearOperator, eigsh

        matrix, centre = self._encoding.matrix(self._table), self._encoding.centre
        transposed = sparse.csr_array(matrix.T)

        def times_covariance(vector: Floats) -> Floats:
            product: Floats = np.asarray(transposed @ np.asarray(matrix @ vector)) / len(
                self._table
            )
            return product - centre * (centre @ vector)

        covariance = LinearOperator((len(centre),) * 2, matvec=times_covariance, dtype=np.float64)
        # The start is fixed, as the axes are a property of the table and not of the audit's seed.
        start = np.random.default_rng(0).standard_normal(len(centre))
        variances, axes = eigsh(covariance, k=count, v0=start, rng=0)
        return variances, axes


def members_space(study: Study) -> Projection:
    space = Projection(study.member_rows)
    if space.rank == 0:
        raise InputError(
            "All the rows of {file} are the same in the columns compared. "
            "Give a table with at least one column that varies.",
            file=study.inputs["members"].name or "members",
        )
    return space


def _blocks(rows: int, width: int) -> list[slice]:
    return slices(rows, max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // width))
