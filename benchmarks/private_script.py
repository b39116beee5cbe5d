"""Two libraries that claim an epsilon of 1, as commands for `mia rounds run`.

python benchmarks/private_script.py datasynthesizer|mst MEMBERS OUTPUT SEED

Each needs its own environment: `pip install DataSynthesizer==0.1.13`, `pip install dpmm==0.1.9`.
"""

import sys
from pathlib import Path

import pandas as pd

ROWS = 2_000
# What anyone knows of the survey's answers, without seeing them.
DOMAIN = {
    "visits": {"lower": 0, "upper": 100},
    "chronic": {"lower": 0, "upper": 10},
    "school": {"lower": 0, "upper": 20},
    "health": {"categories": ["average", "excellent", "poor"]},
    "region": {"categories": ["midwest", "northeast", "other", "west"]},
    "gender": {"categories": ["female", "male"]},
}


def datasynthesizer(members, output, seed):
    """As its own tutorial runs it, which reads levels and bounds from the data."""
    from DataSynthesizer.DataDescriber import DataDescriber
    from DataSynthesizer.DataGenerator import DataGenerator

    description = Path(output).with_suffix(".json")
    describer, generator = DataDescriber(), DataGenerator()
    describer.describe_dataset_in_correlated_attribute_mode(members, k=2, epsilon=1, seed=seed)
    describer.save_dataset_description_to_file(description)
    generator.generate_dataset_in_correlated_attribute_mode(ROWS, description, seed=seed)
    generator.save_synthetic_data(output)


def mst(members, output, seed):
    from dpmm.pipelines import MSTPipeline

    table = pd.read_csv(members)
    for name, known in DOMAIN.items():
        if "categories" in known:
            table = table[table[name].isin(known["categories"])]
        else:
            table[name] = table[name].clip(known["lower"], known["upper"])
    # Fewer iterations of the last fit save time. It only reads counts that are already noisy.
    budget = {"epsilon": 0.9, "proc_epsilon": 0.1, "delta": 1e-5}
    model = MSTPipeline(**budget, n_jobs=1, gen_kwargs={"n_iters": 200})
    model.fit(table.reset_index(drop=True), DOMAIN, random_state=seed)
    model.generate(n_records=ROWS, random_state=seed).to_csv(output, index=False)


if __name__ == "__main__":
    library, members, output, seed = sys.argv[1:]
    {"datasynthesizer": datasynthesizer, "mst": mst}[library](members, output, int(seed))
