"""Simulated registries of any size: 10 correlated quantities and 5 categories."""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

QUANTITIES = 10
LEVELS = (2, 3, 4, 6, 12)
_ROWS_AT_ONCE = 500_000


def write_registry(folder, rows, *, noise=None, postcodes=0, quantities=QUANTITIES, near_copies=0):
    """Members, a holdout a quarter of their size, and a release whose row i blurs member i.

    By default the blur shrinks as the rows get denser, as that of avatars at a fixed k does.
    With ``near_copies``, the release is strangers but for so many members, blurred by 0.005.
    """
    folder.mkdir(parents=True, exist_ok=True)
    noise = noise or 3 * rows ** (-1 / 5)
    paths = {part: folder / f"{part}.csv" for part in ("members", "holdout", "synthetic")}
    mixing = np.random.default_rng(0).normal(size=(4, quantities + len(LEVELS))) / 2
    writers = {}
    for start in range(0, rows, _ROWS_AT_ONCE):
        rng, size = np.random.default_rng([1, start]), min(_ROWS_AT_ONCE, rows - start)
        members, holdout = (_draw(count, mixing, postcodes, rng) for count in (size, size // 4))
        blurred = members[0] + rng.normal(0, noise, members[0].shape), members[1]
        if near_copies:
            blurred = _draw(size, mixing, postcodes, rng)
            copied = members[0][: 0 if start else near_copies]
            blurred[0][: len(copied)] = copied + rng.normal(0, 0.005, copied.shape) * members[
                0
            ].std(0)
        for part, people in zip(paths, (members, holdout, blurred), strict=True):
            table = _table(*people, quantities)
            if part not in writers:
                options = pyarrow.csv.WriteOptions(quoting_style="none")
                writers[part] = pyarrow.csv.CSVWriter(
                    paths[part], table.schema, write_options=options
                )
            writers[part].write(table)
    for writer in writers.values():
        writer.close()
    return paths


def _draw(rows, mixing, postcodes, rng):
    traits = rng.normal(size=(rows, 4)) @ mixing + 0.7 * rng.normal(size=(rows, mixing.shape[1]))
    return traits, (postcodes * rng.random(rows) ** 2).astype(int) if postcodes else None


def _table(traits, postcodes, quantities):
    columns = {}
    for n, trait in enumerate(traits.T[:quantities]):
        shapes = (50 + 12 * trait).round(), np.exp(3 + 0.4 * trait).round(2), (10 * trait).round(1)
        columns[f"measure_{n}"] = shapes[n % 3] + 0.0
    for n, (levels, trait) in enumerate(zip(LEVELS, traits.T[quantities:], strict=True)):
        codes = np.digitize(trait, np.linspace(-2, 2, levels + 1)[1:-1])
        columns[f"group_{n}"] = pa.array([f"level {code}" for code in range(levels)]).take(codes)
    if postcodes is not None:
        del columns["group_0"]
        columns["postcode"] = 10_000 + postcodes
    return pa.table(columns)


if __name__ == "__main__":
    write_registry(Path(sys.argv[1]), int(sys.argv[2]), **json.loads(sys.argv[3]))
