"""The metric as an analyst would write it. Prints its AUCs as JSON.

python benchmarks/plain_script.py MEMBERS HOLDOUT SYNTHETIC
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors

members, holdout, synthetic = map(pd.read_csv, sys.argv[1:])
numbers = members.select_dtypes("number")
mean, deviation = numbers.mean(), numbers.std(ddof=0)
shares = pd.get_dummies(members.drop(columns=numbers.columns)).mean()


def encode(table):
    levels = pd.get_dummies(table.drop(columns=numbers.columns), dtype=float)
    levels = levels.reindex(columns=shares.index, fill_value=0)
    scaled = (table[numbers.columns] - mean) / deviation
    return np.hstack([scaled, (levels - shares) / np.sqrt(shares)])


def distance(rows, others):
    return NearestNeighbors(n_neighbors=1, n_jobs=-1).fit(others).kneighbors(rows)[0][:, 0]


pca = PCA(5).fit(encode(members))
inside, outside, release = (pca.transform(encode(t)) for t in (members, holdout, synthetic))
raw = distance(np.vstack([inside, outside]), release)
drawn = np.random.default_rng(0).choice(len(inside), len(outside), replace=False)
opposite = np.concatenate([distance(inside, outside), distance(outside, inside[drawn])])
is_outsider = np.arange(len(raw)) >= len(inside)
scores = {"raw": raw, "normalised": raw / (opposite + 1e-10)}
print(json.dumps({name: roc_auc_score(is_outsider, found) for name, found in scores.items()}))
