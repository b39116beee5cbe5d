"""The audit of a causal language model. `plan`, `recipe` and `opening` load without the extra."""

import os
from importlib.util import find_spec

from mia_core.base.errors import InputError

# Read when the libraries are imported: no usage report, and no code fetched from the hub.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["USE_HUB_KERNELS"] = "0"


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "transformers", "peft", "opacus")))


def require_extra() -> None:
    if not is_installed():
        raise InputError(
            "Language models need the extra “llm”. In the product's folder, run make llm, or "
            'pip install ".[llm]"'
        )
