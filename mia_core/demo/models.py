"""The two model demos. Every patient and every note is simulated."""

import numpy as np
import pandas as pd

from mia_core.demo.canaries import canaries, fictional_name
from mia_core.demo.cohort import simulate_patients
from mia_core.models.language.recipe import Recipe

TARGET = "readmitted"
BASE_MODEL = "distilbert/distilgpt2"
TUNED_MODEL = "distilgpt2-demo"
RECIPE = Recipe(epochs=3)

_PATIENTS = 800
_NOTES = 140
_CANARIES, _REPEATS = 8, 16
_PHRASES = (
    ("came in with", "reports", "was seen for", "complains of", "phoned about", "returned with"),
    ("mild", "sharp", "nightly", "sudden", "lasting", "worsening", "occasional", "severe"),
    ("headaches", "dizziness", "back pain", "nausea", "coughing", "cramps", "fatigue", "itching"),
    ("after a fall", "since March", "after a flight", "at work", "after meals", "while cycling"),
    ("and needs", "and was offered", "but refused", "and asked for", "and will get"),
    ("a scan.", "blood tests.", "a week off.", "antibiotics.", "a referral.", "physiotherapy."),
)


def readmissions() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Members and holdout, with an outcome that is only partly predictable."""
    rng = np.random.default_rng(0)
    patients = simulate_patients(2 * _PATIENTS, rng)
    risk = patients["viral_load_log10"] + patients["age"] / 25 + rng.logistic(size=len(patients))
    patients[TARGET] = np.where(risk > risk.quantile(0.65), "yes", "no")
    return patients[:_PATIENTS], patients[_PATIENTS:]


def clinic_notes() -> tuple[list[str], list[str]]:
    """Members with a few canaries, many times over; a holdout with as many that were never used."""
    rng = np.random.default_rng(0)
    notes = [
        " ".join([fictional_name(rng), *(str(rng.choice(options)) for options in _PHRASES)])
        for _note in range(2 * _NOTES)
    ]
    members = notes[:_NOTES] + canaries(_CANARIES, rng) * _REPEATS
    return members, notes[_NOTES:] + canaries(_CANARIES, rng)
