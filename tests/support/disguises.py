"""Random ways of writing a table otherwise. Each keeps its rows, and so any leak."""

import io

import numpy as np
import pandas as pd

from mia_core.tables.reading.read import Upload

FEW = 8


def pick(rng, options):
    return options[rng.integers(len(options))]


def rescaled(cells, rng):
    low = cells.min()
    return pick(
        rng,
        [
            lambda: cells * pick(rng, [0.001, 0.4536, 1.03, 2.2046, 12, 100]),
            lambda: (cells - cells.mean()) / cells.std(),
            lambda: ((cells - low) / (cells.max() - low)).round(6),
            lambda: cells + pick(rng, [-1, 1, 3]) * round(cells.std(), 1),
            lambda: cells.max() - cells,
            lambda: np.log1p(cells - min(low, 0)),
            lambda: np.cbrt(cells),
            lambda: cells.rank(),
        ],
    )()


def binned(cells, rng):
    power = 10 ** np.floor(np.log10(cells.std() / 2))
    step = max(m * power for m in (1, 2, 5) if m * power <= cells.std() / 2)
    lows = (np.floor(cells / step + 1e-9) * step).round(9)

    def written(template):
        return lows.map(lambda low: template.format(low, low + step), na_action="ignore")

    return pick(
        rng,
        [
            lambda: lows,
            lambda: (cells / step).round() * step,
            lambda: lows + step / 2,
            lambda: written(pick(rng, ["[{:g}, {:g})", "[{:g};{:g}[", "{:g}-{:g}", "{:g} à {:g}"])),
            lambda: pd.cut(cells, 12),
            lambda: pd.qcut(cells, 10, duplicates="drop"),
            lambda: pd.qcut(cells, 10, labels=False, duplicates="drop"),
            lambda: cells.clip(upper=cells.quantile(0.9, interpolation="lower")),
        ],
    )()


def recoded(cells, rng):
    levels = sorted(cells.dropna().unique())
    shuffled = rng.permutation(len(levels))
    new = pick(
        rng,
        [
            range(len(levels)),
            range(1, len(levels) + 1),
            shuffled,
            [f"L{n}" for n in shuffled],
            [levels[n] for n in shuffled],
            [f"{level}".upper().replace("-", " ") + "." for level in levels],
        ],
    )
    return cells.map(dict(zip(levels, new, strict=True)))


def retyped(cells, rng):
    if cells.dtype.kind not in "if":
        return cells.astype("category")
    return pick(
        rng,
        [
            lambda: cells.astype("float32").astype(float),
            lambda: cells.fillna(-99),
            lambda: cells.map(lambda value: f"{value:.4f}".replace(".", ","), na_action="ignore"),
            lambda: cells.map(lambda value: f"{value:g} u", na_action="ignore"),
        ],
    )()


def renamed(names, rng):
    return pick(
        rng,
        [
            lambda: [f"{name}_synth" for name in names],
            lambda: [f"V{place + 1}" for place in range(len(names))],
            lambda: ["".join(rng.choice(list("bcdfgkpqrtz"), 7)) for _ in names],
            lambda: [name if rng.random() < 0.5 else f"q{n}z" for n, name in enumerate(names)],
        ],
    )()


def saved(frame, rng):
    kind, file = pick(rng, ["frame", "csv", "semicolons", "parquet", "jsonl"]), io.BytesIO()
    if kind == "frame":
        return frame
    is_interval = [isinstance(t, pd.CategoricalDtype) for t in frame.dtypes]
    frame = frame.astype(dict.fromkeys(frame.columns[is_interval], "str"))
    if kind == "parquet":
        frame.to_parquet(file, index=False)
    elif kind == "jsonl":
        frame.to_json(file, orient="records", lines=True)
    else:
        frame.to_csv(file, index=False, sep=";" if kind == "semicolons" else ",")
    return Upload(f"release.{kind.replace('semicolons', 'csv')}", file.getvalue())


def disguised(frame, rng):
    """Each kind is drawn with even odds, and then applied to a random share of the columns."""
    frame = frame.sample(frac=1, random_state=rng).reset_index(drop=True)
    quantities = [n for n in frame if frame[n].dtype.kind in "if" and frame[n].nunique() > FEW]
    categories = [name for name in frame if name not in quantities]
    for change, names in (
        (rescaled, quantities),
        (binned, quantities),
        (recoded, categories),
        (retyped, list(frame)),
    ):
        share = rng.uniform(0.3, 1.2) * (rng.random() < 0.5)
        for name in names:
            if rng.random() < share:
                frame[name] = change(frame[name], rng)
    if rng.random() < 0.15:
        few = [name for name in categories if frame[name].nunique() <= FEW]
        frame = pd.get_dummies(frame, columns=few, dtype=int, drop_first=rng.random() < 0.5)
    elif rng.random() < 0.5:
        frame = frame.set_axis(renamed(list(frame), rng), axis=1)
    if rng.random() < 0.5:
        frame = frame[list(rng.permutation(frame.columns))]
    return saved(frame, rng)
