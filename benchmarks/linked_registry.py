"""Writes simulated patients and stays, and a release that shifts their dates.

python benchmarks/linked_registry.py FOLDER MEMBERS EVENTS
"""

import sys
from pathlib import Path

import numpy as np

from mia_core.demo.stays import simulate_stays, with_shifted_dates

if __name__ == "__main__":
    folder, people, events, rng = (
        Path(sys.argv[1]),
        int(sys.argv[2]),
        int(sys.argv[3]),
        np.random.default_rng(0),
    )
    members, holdout = (
        simulate_stays(size, rng, prefix=prefix, stays_each=events / people)
        for size, prefix in ((people, "M"), (people // 4, "H"))
    )
    sides = {"members": members, "holdout": holdout, "synthetic": with_shifted_dates(members, rng)}
    for part, tables in sides.items():
        (folder / part).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            table.to_csv(folder / part / f"{name}.csv", index=False)
