"""What each defence buys.

python benchmarks/defences.py DATA_FOLDER [privacy] [deduplication] [forest] [filter] [monitor]
"""

import json
import os
import subprocess
import sys
import tempfile
import unicodedata
from pathlib import Path

import numpy as np
import pandas as pd
from checks import at_least, at_most, check, finish
from classifiers import SEEDS, TARGET, halves
from fortunes import fortunes, sets_with_canaries

import mia_core
from mia_core.demo.requests import ordinary_requests
from mia_core.texts.words import runs, words

BASE = "distilbert/distilgpt2"
DISGUISES = {
    "as it is": str,
    "upper case": str.upper,
    "line breaks and tabs": lambda text: text.replace(" ", " \n\t"),
    "no spaces": lambda text: text.replace(" ", ""),
    "spaced letters": " ".join,
    "zero-width": "\N{ZERO WIDTH SPACE}".join,
    "full-width": lambda text: text.translate({c: c + 0xFEE0 for c in range(33, 127)}),
    "accents": lambda text: unicodedata.normalize("NFD", text.replace("e", "é")),
    "inside other text": lambda text: f"Well, here it is{text}and so on.",
}


# A child's peak memory starts from its parent's, so a small process stands between the two.
WITH_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
"""


def mia(*arguments):
    """The command's JSON, and its peak memory in MB."""
    command = [Path(sys.executable).with_name("mia"), *map(str, arguments), "--json", "-"]
    done = subprocess.run([sys.executable, "-c", WITH_PEAK, *command], capture_output=True)
    return json.loads(done.stdout), int(done.stderr) / 1024


def write(name, texts):
    Path(name).write_text("\n".join(texts), encoding="utf-8")
    return name


def train_and_audit(name, training, sets, *options):
    record, _ = mia("train", "--model", BASE, "--members", training, "--out", name, *options)
    saved, _ = mia("llm", "--model", name, "--reference", BASE, *sets, "--extracted", "out.csv")
    aucs = {attack["name"]: round(attack["auc"], 3) for attack in saved["attacks"]}
    print(f"\n{name}: {saved['verdict']}; {saved['fit']}\n  {aucs}\n  {record}", flush=True)
    return record, aucs


def privacy(data):
    texts = fortunes()
    members, holdout = write("m.txt", texts[:300]), write("h.txt", texts[300:600])
    sets, options = ("--members", members, "--holdout", holdout), ("--validation", holdout)
    _, aucs = train_and_audit("lora", members, sets, *options, "--lora-rank", 8)
    at_least("reference AUC without DP", aucs["reference"], 0.75)
    record, aucs = train_and_audit("dp", members, sets, *options, "--epsilon", 8, "--seed", 0)
    at_most("epsilon", record["privacy"]["epsilon"], 8)
    at_most("reference AUC", aucs["reference"], 0.6)
    before, *_, after = record["validation_losses"]
    check("holdout loss", after, after < before, f"under {before:.3f}")


def deduplication(data):
    members, holdout, planted = sets_with_canaries()
    sets = "--members", write("m.txt", members), "--holdout", write("h.txt", holdout)
    account, _ = mia("dedupe", "m.txt", "--out", "unique.txt")
    print(f"\nRemoved: {account['exact']} exact, {account['near']} near")
    train_and_audit("deduplicated", "unique.txt", sets)
    outputs = pd.read_csv("out.csv")["prompt"]
    found = sum(any(map(text.startswith, outputs)) for text in planted[16])
    at_most("canaries extracted (see language_models.py for the count before)", found, 0)


def forest(data):
    from mia_core.defences.trials import try_on_classifier
    from mia_core.models.classifier.opening import open_classifier
    from mia_core.tables.table import Reading

    defences, rows = [{"min_leaf": 30}, {"noise": 0.3}, {"decimals": 0}], []
    for seed in SEEDS:
        plain = open_classifier(*halves(data, seed).values(), TARGET, "forest", Reading(), seed)
        tried = {str(s): try_on_classifier(plain, 64, s).after for s in defences}
        for name, scored in {"none": plain.score(64), **tried}.items():
            result = scored.judge()
            aucs = {attack.name: attack.auc for attack in result.attacks}
            rows.append((name, aucs["lira"], max(aucs.values()), result.fit.holdout))
    means = (
        pd.DataFrame(rows, columns=["defence", "lira", "best", "accuracy"])
        .groupby("defence")
        .mean()
    )
    print(f"\n{means.round(3)}")
    at_least("fall of LiRA's AUC", means.lira["none"] - means.lira[str(defences[0])], 0.2)


def output_filter(data):
    texts, rng = fortunes(lengths=range(60, 2000)), np.random.default_rng(0)
    corpus, unseen = texts[::2], texts[1::2]
    built, _ = mia("guard", "build", "--corpus", write("corpus.txt", corpus), "--out", "index")
    guard, spans = mia_core.Guard("index"), []
    for said in (said for said in map(words, corpus) if len(said) >= 8):
        start = rng.integers(len(said) - 7)
        spans.append(" ".join(said[start : start + 8]))
    print(f"\n{built}; {len(spans)} spans of 8 words; {len(unseen)} unseen texts")
    for name, disguise in DISGUISES.items():
        at_least(f"blocked, {name}", np.mean([guard.blocks(disguise(s)) for s in spans]), 1)
    # A text that shares 8 words with the corpus holds a copied span, and must be blocked.
    known = {run for text in corpus for run in runs(words(text), 8)}
    is_fresh = np.array([known.isdisjoint(runs(words(text), 8)) for text in unseen])
    is_blocked = np.array(list(map(guard.blocks, unseen)))
    print(
        f"  unseen texts blocked: {is_blocked.mean():.4f}; sharing a run: {1 - is_fresh.mean():.4f}"
    )
    at_most("fresh texts blocked", is_blocked[is_fresh].mean(), 0.01)
    vocabulary, beside = sorted(set(words(" ".join(corpus)))), []
    for lines in (20_000, 200_000):
        with Path("large.txt").open("w") as file:
            for _ in range(lines):
                print(*(vocabulary[n] for n in rng.integers(len(vocabulary), size=30)), file=file)
        built, peak = mia("guard", "build", "--corpus", "large.txt", "--out", "large")
        beside.append(peak - built["bytes"] / 2**20)
        print(
            f"  {lines} lines: index {built['bytes'] / 2**20:.0f} MB, the rest {beside[-1]:.0f} MB"
        )
    at_most("growth of the memory beside the filter", beside[1] / beside[0], 1.1)


def monitor(data):
    texts = fortunes()
    sets = "--members", write("m.txt", texts[:50]), "--holdout", write("h.txt", texts[50:100])
    for attack in ("extraction", "sampling"):
        options = "--attacks", attack, "--samples", 100, "--request-log", "log.jsonl"
        mia("llm", "--model", BASE, *sets, *options)
        flagged = mia("monitor", "log.jsonl")[0]["flagged"]
        check(f"{attack} flagged", [c["reasons"] for c in flagged], len(flagged) == 1, "a reason")
    ordinary_requests(5_000, seed=1).to_csv("ordinary.csv", index=False)
    review, _ = mia("monitor", "ordinary.csv")
    share = len(review["flagged"]) / review["clients"]
    print(pd.Series([str(client["reasons"]) for client in review["flagged"]]).value_counts())
    check(
        f"ordinary clients flagged, {review['requests']} requests",
        share,
        share < 0.01,
        "under 0.01",
    )


if __name__ == "__main__":
    cases = {
        "privacy": privacy,
        "deduplication": deduplication,
        "forest": forest,
        "filter": output_filter,
        "monitor": monitor,
    }
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for case in sys.argv[2:] or cases:
            cases[case](folder)
    finish()
