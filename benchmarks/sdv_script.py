"""SDV's Gaussian copula, as a command for `mia rounds run`.

python benchmarks/sdv_script.py MEMBERS OUTPUT SEED
"""

import sys

import pandas as pd
from sdv.metadata import Metadata
from sdv.single_table import GaussianCopulaSynthesizer

members = pd.read_csv(sys.argv[1])
synthesizer = GaussianCopulaSynthesizer(Metadata.detect_from_dataframe(members, infer_keys=None))
synthesizer.fit(members)
# SDV offers no public seed, and would draw the same numbers in every round.
synthesizer._set_random_state(int(sys.argv[3]))
synthesizer.sample(len(members)).to_csv(sys.argv[2], index=False)
