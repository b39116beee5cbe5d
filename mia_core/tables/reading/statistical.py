"""SAS, SPSS and Stata files, through the `stats` extra."""

import io

from mia_core.base.errors import InputError
from mia_core.tables.cells import Cells
from mia_core.tables.reading import limits
from mia_core.tables.reading.detection import DAMAGED, Kind
from mia_core.tables.reading.grid import Grid
from mia_core.tables.reading.typed import read_frame

_READERS = {
    "sas": "read_sas7bdat",
    "sas_transport": "read_xport",
    "spss": "read_sav",
    "stata": "read_dta",
}
_TRANSPORT_RECORD = 80


def read_statistical(content: bytes, file: str, kind: Kind) -> Grid:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            "{file} is a SAS, SPSS or Stata file, which needs the “stats” extra. "
            'In the project\'s folder, run: pip install ".[stats]"',
            file=file,
        ) from None
    # A transport file states no row count, so only its length can show that it was cut.
    if kind == "sas_transport" and len(content) % _TRANSPORT_RECORD:
        raise InputError(DAMAGED, file=file)
    read = getattr(pyreadstat, _READERS[kind])
    try:
        about = read(io.BytesIO(content), metadataonly=True)[1]
        limits.check_shape(file, about.number_rows or 0, about.number_columns or 0)
        frame, about = read(io.BytesIO(content))
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError):
        raise InputError(DAMAGED, file=file) from None
    grid = read_frame(frame, file)
    for name, cells in zip(frame.columns, grid.columns, strict=True):
        labels = about.variable_value_labels.get(name)
        if labels and frame[name].dropna().isin(labels).all():
            cells.labelled = Cells.from_objects(frame[name].map(labels))
    return grid
