"""SDV 2's Gaussian copula, as a command for `mia rounds run`.

python benchmarks/sdv_script.py MEMBERS OUTPUT SEED
"""

import sys

import pandas as pd
from sdv.metadata import Metadata
from sdv.single_table import GaussianCopulaSynthesizer

tables = {"cohort": pd.read_csv(sys.argv[1])}
synthesizer = GaussianCopulaSynthesizer(Metadata.detect_from_dataframes(tables, infer_keys=None))
synthesizer.fit(tables)
# SDV offers no public seed, and would draw the same numbers in every round.
synthesizer._set_random_state(int(sys.argv[3]))
synthesizer.sample(len(tables["cohort"]))["cohort"].to_csv(sys.argv[2], index=False)
