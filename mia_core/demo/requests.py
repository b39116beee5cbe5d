"""A day of requests to a language model. Every client is simulated."""

import numpy as np
import pandas as pd

from mia_core.demo.models import clinic_notes

_DAY = pd.Timestamp("2025-03-04")
_OPENINGS = (
    "What is the best way to", "How do I", "Can you help me", "Explain how to", "Please",
    "I need to", "Comment faire pour", "Is it safe to", "Give me three ways to",
)  # fmt: skip
_VERBS = ("plan", "summarise", "translate", "check", "shorten", "file", "present", "compare")
_THINGS = ("report", "budget", "rota", "contract", "letter", "survey", "invoice", "talk", "lease")
_WHEN = ("today", "for my team", "in French", "before Monday", "for a beginner", "quickly")


def ordinary_requests(clients: int, seed: int = 0) -> pd.DataFrame:
    """People in sessions, a few of them heavy, and some scripts. Many skip the punctuation."""
    rng, rows = np.random.default_rng(seed), []
    for number in range(clients):
        is_script = rng.random() < 0.1
        count = int(rng.lognormal(4.5 if is_script else 2.3, 1)) + 1
        gaps = rng.uniform(2, 30) if is_script else rng.lognormal(4, 0.5)
        pauses = rng.exponential(gaps, count) + rng.exponential(3000, count) * (
            rng.random(count) < 0.05
        )
        temperature = rng.choice([0, 0.2, 0.7, 1, 1.2, 1.5], p=[0.15, 0.15, 0.4, 0.24, 0.04, 0.02])
        habits, care = rng.dirichlet(np.full(len(_OPENINGS), 0.5)), rng.beta(2, 1)
        for second in rng.uniform(0, 14 * 3600) + pauses.cumsum():
            subject = " ".join(str(rng.choice(w)) for w in (_VERBS, ("a", "the"), _THINGS, _WHEN))
            if is_script:
                prompt = f"Classify this ticket: {subject}."
            else:
                prompt = f"{rng.choice(_OPENINGS, p=habits)} {subject}{'?' * (rng.random() < care)}"
            rows.append((f"client-{number + 1}", second, prompt, temperature))
    return _log(rows)


def day_with_two_attacks() -> pd.DataFrame:
    notes = clinic_notes()[0]
    prefixes = [
        ("client-a", 4 * 3600 + 20 * n, " ".join(t.split()[:6]), 0.0) for n, t in enumerate(notes)
    ]
    samples = [("client-b", 10 * 3600 + n / 2, "", 2.0) for n in range(600)]
    return pd.concat([ordinary_requests(60), _log([*prefixes, *samples])], ignore_index=True)


def _log(rows: list[tuple[str, float, str, float]]) -> pd.DataFrame:
    log = pd.DataFrame(rows, columns=["client", "time", "prompt", "temperature"])
    return log.assign(time=_DAY + pd.to_timedelta(log["time"].round(3), unit="s"))
