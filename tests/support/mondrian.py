"""Mondrian's k-anonymisation, in which each class has its own ranges."""

import pandas as pd


def mondrian(table, columns, k):
    for name in sorted(columns, key=lambda name: -table[name].nunique()):
        is_low = table[name] <= table[name].median()
        if min(is_low.sum(), (~is_low).sum()) >= k:
            return pd.concat([mondrian(table[side], columns, k) for side in (is_low, ~is_low)])
    return table.assign(**{name: f"[{table[name].min()}; {table[name].max()}]" for name in columns})
