"""SDMetrics' distance metric alone. Prints its score.

python benchmarks/sdmetrics_script.py MEMBERS HOLDOUT SYNTHETIC
"""

import sys

import pandas as pd
from sdmetrics.single_table import DCROverfittingProtection

members, holdout, synthetic = map(pd.read_csv, sys.argv[1:])
numbers = members.select_dtypes("number").columns
columns = {name: {"sdtype": "numerical" if name in numbers else "categorical"} for name in members}
print(
    DCROverfittingProtection.compute(
        members, synthetic, holdout, {"tables": {"t": {"columns": columns}}}, "t"
    )
)
