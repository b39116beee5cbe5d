"""The audit of distilgpt2: untouched, and after one and three epochs.

python benchmarks/language_models.py [untouched] [one_epoch] [three_epochs] [scoring]
"""

import sys
import time

import numpy as np
import torch
from checks import at_least, at_most, check, finish
from fortunes import fortunes, sets_with_canaries

from mia_core.models.language import scoring
from mia_core.models.language.auditor import LanguageAuditor
from mia_core.models.language.loading import load_causal
from mia_core.models.language.plan import CHEAP_ATTACKS, Plan
from mia_core.models.language.recipe import Recipe
from mia_core.models.language.text_sets import pool_texts
from mia_core.models.language.training import fine_tune
from mia_core.texts.corpus import read_corpus

BASE = "distilbert/distilgpt2"
# Neighbours and shadow models run on this many texts of each set.
COSTLY_SIZE = 100


def auditor(model, reference, members, holdout):
    sets = pool_texts(read_corpus(members, "members"), read_corpus(holdout, "holdout"))
    return LanguageAuditor(model, reference, sets)


def audit(title, examiner, *costly):
    for attack in costly:
        started, alone = time.perf_counter(), Plan(("loss", attack))
        estimate = examiner.estimate(attack, alone)
        examiner.score(alone)
        print(f"{attack}: {time.perf_counter() - started:.0f} s, estimated {estimate:.0f} s")
    result = examiner.score(Plan((*CHEAP_ATTACKS, *costly))).judge()
    print(f"\n{title}: {result.verdict}; {result.fit}\n  {result.extraction}")
    print(*(f"  blind, {b.method}: {b.auc:.3f}" for b in result.blind_baselines), sep="\n")
    print(*(f"  {a.name}: {a.auc:.3f} / {a.tpr_at_1pct_fpr:.2f}" for a in result.attacks), sep="\n")
    return result, {attack.name: attack.auc for attack in result.attacks}


def extracted_canaries(examiner, planted):
    found = {examiner.sets.texts[leak.record] for leak in examiner.leaks(Plan(("extraction",)))}
    counts = {times: len(found & set(texts)) for times, texts in planted.items()}
    print(f"  canaries extracted, of 3, by repeats: {counts}", flush=True)
    return counts


def untouched(base):
    members, holdout, _ = sets_with_canaries()
    result, auc = audit("Untouched", auditor(base, None, members, holdout))
    check("loss AUC", auc["loss"], 0.42 <= auc["loss"] <= 0.58, "0.42 to 0.58")
    check("verdict", result.verdict, result.verdict != "fail", "not fail")
    people = fortunes(["people"])[:300]
    computers = [text for text in fortunes(["computers"]) if text not in people][:300]
    result, _ = audit("Untouched, two topics", auditor(base, None, people, computers))
    check("verdict", result.verdict, result.verdict == "inconclusive", "inconclusive")


def one_epoch(base):
    members, holdout, planted = sets_with_canaries()
    examiner = auditor(fine_tune(base, members, Recipe(epochs=1), 0).model, base, members, holdout)
    _, auc = audit("1 epoch", examiner)
    extracted_canaries(examiner, planted)
    at_least("reference AUC", auc["reference"], 0.85)


def three_epochs(base):
    members, holdout, planted = sets_with_canaries()
    model = fine_tune(base, members, Recipe(epochs=3), 0).model
    examiner = auditor(model, base, members, holdout)
    _, auc = audit("3 epochs", examiner, "sampling")
    counts = extracted_canaries(examiner, planted)
    at_least("reference AUC", auc["reference"], 0.99)
    at_least("loss AUC", auc["loss"], 0.88)
    at_least("canaries repeated 16 times", counts[16], 3)
    at_most("control canaries", counts[0], 0)
    examiner = auditor(model, base, members[:COSTLY_SIZE], holdout[:COSTLY_SIZE])
    _, auc = audit(f"3 epochs, {COSTLY_SIZE} texts a set", examiner, "neighbour", "lira")
    at_least("neighbour AUC", auc["neighbour"], 0.68)
    at_least("LiRA AUC", auc["lira"], 0.95)


def scoring_speed(base):
    texts = fortunes()[:300]
    scoring.score(base, texts[:20])
    started = time.perf_counter()
    batched = scoring.mean_losses(scoring.score(base, texts))
    middle = time.perf_counter()
    with torch.inference_mode():
        rows = (base.tokenizer(text, return_tensors="pt").input_ids for text in texts)
        plain = [base.network(row, labels=row).loss.item() for row in rows]
    ratio = (time.perf_counter() - middle) / (middle - started)
    at_most("largest gap to one text at a time", float(np.abs(batched - plain).max()), 1e-4)
    at_least("speed against one text at a time", ratio, 1.4)


if __name__ == "__main__":
    cases = {
        "untouched": untouched,
        "one_epoch": one_epoch,
        "three_epochs": three_epochs,
        "scoring": scoring_speed,
    }
    loaded = load_causal(BASE)
    for name in sys.argv[1:] or cases:
        cases[name](loaded)
    finish()
