"""Audits a small fictional table, so that a real audit finds its libraries and loops ready.

python -m mia_core.demo.warm_up
"""

from contextlib import suppress

import numpy as np

from mia_core.base.errors import InputError
from mia_core.demo.cohort import simulate_patients
from mia_core.synthetic.audit import audit_release
from mia_core.tables.table import Reading
from mia_core.workflows import assess_release

_ROWS = 150


def warm_up() -> None:
    rng = np.random.default_rng(0)
    members, holdout = (simulate_patients(_ROWS, rng) for _part in range(2))
    # Only a release that leaks takes every attack to its end.
    release = members.copy()
    # A shared server's limits may refuse even so few rows.
    with suppress(InputError):
        audit_release(
            assess_release(
                {"members": members, "holdout": holdout, "synthetic": release}, Reading()
            ),
            2,
        )


if __name__ == "__main__":
    warm_up()
