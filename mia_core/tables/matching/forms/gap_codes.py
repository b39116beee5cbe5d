"""Gaps that one side writes as a number: a code such as -99, or an imputed value."""

import re

import numpy as np

from mia_core.tables.matching.counts import Counts, largest_gap
from mia_core.tables.matching.forms.form import Form

_USUAL_CODE = re.compile(r"-?9+[789]?(\.9+)?|-1|0")
# With fewer rows, only a usual code can be told from an outlier or from chance.
_FEWEST_ROWS = 8


def with_same_gaps(form: Form, real: Counts, released: Counts) -> Form:
    if real.gaps and not released.gaps and (code := _gap_code(real, released)) is not None:
        if real.count_of(np.array([code]))[0]:
            # The release does not tell the gaps from the true holders of this value.
            return form.after("gaps", real=np.where(np.isnan(form.real), code, form.real))
        return form.after("gaps", released=np.where(form.released == code, np.nan, form.released))
    if released.gaps and not real.gaps and (code := _gap_code(released, real)) is not None:
        return form.after("gaps", real=np.where(form.real == code, np.nan, form.real))
    return form


def _gap_code(gapped: Counts, coded: Counts) -> float | None:
    """The value that ``coded`` holds in excess, about as often as ``gapped`` has a gap."""
    if len(coded) < 3:
        return None
    scale = coded.rows / (gapped.rows + gapped.gaps)
    expected, known = gapped.gaps * scale, gapped.count_of(coded.values)
    excess = coded.counts - known * scale
    is_as_often = abs(excess - expected) <= 0.5 * expected + 3 * np.sqrt(expected)
    span = coded.values[-2] - coded.values[1]
    for edge, inner in ((0, 1), (-1, -2)):
        value = float(coded.values[edge])
        is_apart = abs(value - coded.values[inner]) > 0.2 * span
        is_code = _USUAL_CODE.fullmatch(f"{value:.10g}") and (is_apart or value < 0)
        is_pile = excess[edge] >= _FEWEST_ROWS and is_apart
        if is_as_often[edge] and not known[edge] and (is_code or is_pile):
            return value
    place = int(excess.argmax())
    if not is_as_often[place] or excess[place] < max(
        _FEWEST_ROWS, 5 * np.sqrt(known[place] * scale)
    ):
        return None
    # On another scale the commonest value is in excess too, but no commoner than it was.
    is_spike = coded.counts[place] > 1.5 * scale * gapped.counts.max()
    rest = coded.counts - (np.arange(len(coded)) == place) * round(excess[place])
    fits_better = largest_gap(gapped, Counts(coded.values, rest)) < 0.6 * largest_gap(gapped, coded)
    return float(coded.values[place]) if is_spike or fits_better else None
