"""People who have a row of their own in the release, word for word."""

import numpy as np

from mia_core.base.arrays import Ints, Mask, row_hashes
from mia_core.synthetic.copies.verbatim import Copies, CopyTest, plain_copies, weigh_copies
from mia_core.tables.table import Identities, Part, Rows, Study, row_identities


class CopiedRows:
    """A row that two people share is nobody's own: short rows recur by chance."""

    def __init__(self, study: Study) -> None:
        assert study.people
        self._sizes = {p: len(table) for p, table in study.tables.items() if p != "synthetic"}
        tables = [rows for rows in study.people.tables if rows.tables["members"].columns]
        self._tables = [(rows, row_identities(rows.tables)) for rows in tables]
        self._copied = [self._people_copied(*table) for table in self._tables]

    @property
    def identities(self) -> list[Identities]:
        return [identities for _rows, identities in self._tables]

    def count(self) -> Copies:
        return _count({p: np.any([c[p] for c in self._copied], axis=0) for p in self._sizes})

    def tests(self) -> list[CopyTest]:
        """Test each table alone, as chance copies in one would hide real ones in another."""
        sizes = self._sizes["members"], self._sizes.get("holdout", 0), len(self._tables)
        return [test for copied in self._copied for test in weigh_copies(_count(copied), *sizes)]

    def plainly_copied(self) -> list[int]:
        """Return the members copied in each table where chance could not explain them."""
        tables = zip(self._tables, self._copied, strict=True)
        return [_count(copied).members for table, copied in tables if _is_plain(*table)]

    def tables_copied(self) -> list[str]:
        """Return the names of the tables whose copies chance could not explain."""
        return [rows.name for rows, identities in self._tables if _is_plain(rows, identities)]

    def _people_copied(self, rows: Rows, identities: Identities) -> dict[Part, Mask]:
        size = 1 + max(int(codes.max()) for codes in identities.values())
        pairs = {
            p: np.divmod(np.unique(rows.owners[p] * size + identities[p]), size)
            for p in self._sizes
        }
        holders = np.bincount(
            np.concatenate([codes for _, codes in pairs.values()]), minlength=size
        )
        is_copied = (holders == 1) & (np.bincount(identities["synthetic"], minlength=size) > 0)
        return {
            part: np.bincount(owners[is_copied[codes]], minlength=self._sizes[part]) > 0
            for part, (owners, codes) in pairs.items()
        }


def _count(copied: dict[Part, Mask]) -> Copies:
    counts = {part: int(people.sum()) for part, people in copied.items()}
    return Copies(counts["members"], counts.get("holdout"))


def _is_plain(rows: Rows, identities: Identities) -> bool:
    """Test one row of each person, since two people who are alike share many rows at once."""
    picked = {part: _one_each(rows, part) for part in rows.tables if part != "holdout"}
    return bool(plain_copies({p: identities[p][r] for p, r in picked.items()}))


def _one_each(rows: Rows, part: Part) -> Ints:
    """Return each person's row with the lowest hash, which is the same in a copy of them."""
    if part not in rows.owners:
        return np.arange(len(rows.tables[part]))
    order = np.argsort(row_hashes(rows.tables[part].columns.values()))
    return order[np.unique(rows.owners[part][order], return_index=True)[1]]
