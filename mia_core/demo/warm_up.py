"""Audits a small fictional table, so that a real audit finds its libraries and loops ready.

python -m mia_core.demo.warm_up
"""

import numpy as np

from mia_core.demo.cohort import simulate_patients
from mia_core.synthetic.audit import audit_release
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release

_ROWS = 150


def warm_up() -> None:
    rng = np.random.default_rng(0)
    members, holdout = (simulate_patients(_ROWS, rng) for _part in range(2))
    # Only a release that leaks takes every attack to its end.
    assessment = assess_release(
        {"members": members, "holdout": holdout, "synthetic": members.copy()}, Reading()
    )
    audit_release(assessment, 2)


if __name__ == "__main__":
    warm_up()
