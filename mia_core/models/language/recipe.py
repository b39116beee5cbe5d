"""How a language model is fine-tuned."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from mia_core.base.errors import InputError
from mia_core.base.options import check_number, check_whole

RECORD_FILE = "training.json"
_LORA_DEFAULTS = {"epochs": 2, "learning_rate": 2e-3, "batch_size": 32}
_PRIVATE_RANK = 8
# Below this, the noise that the accountant asks for leaves nothing to learn.
_SMALLEST_EPSILON = 0.05
_LARGEST_EPSILON = 100


@dataclass(frozen=True)
class Recipe:
    """Without ``epsilon`` the training is plain; without ``lora_rank`` it changes every weight."""

    epochs: int = 3
    learning_rate: float = 5e-5
    batch_size: int = 8
    weight_decay: float = 0.01
    # None keeps the model's own.
    dropout: float | None = None
    label_smoothing: float = 0.0
    lora_rank: int = 0
    epsilon: float | None = None
    delta: float = 1e-5

    def __post_init__(self) -> None:
        check_whole("epochs", self.epochs, 1)
        check_whole("batch_size", self.batch_size, 1)
        check_whole("lora_rank", self.lora_rank, 0)
        check_number("learning_rate", self.learning_rate, 1e-9, 1)
        check_number("weight_decay", self.weight_decay, 0, 100)
        check_number("label_smoothing", self.label_smoothing, 0, 0.9)
        check_number("delta", self.delta, 1e-12, 0.1)
        if self.dropout is not None:
            check_number("dropout", self.dropout, 0, 0.9)
        if self.epsilon is not None:
            check_number("epsilon", self.epsilon, _SMALLEST_EPSILON, _LARGEST_EPSILON)

    def changed(self, settings: Mapping[str, Any]) -> Self:
        """Privacy brings LoRA unless told otherwise, and LoRA brings its own pace."""
        given = {name: value for name, value in settings.items() if value is not None}
        if "epsilon" in given:
            given = {"lora_rank": self.lora_rank or _PRIVATE_RANK} | given
        if given.get("lora_rank") and not self.lora_rank:
            given = _LORA_DEFAULTS | given
        return replace(self, **given)

    def __str__(self) -> str:
        shown = asdict(self) | ({} if self.epsilon else {"delta": None})
        return ", ".join(f"{name}={value:g}" for name, value in shown.items() if value)


def declared_recipe(folder: Path) -> Recipe | None:
    """What `mia train` wrote beside the weights, if it made them."""
    if not (record := _record(folder)):
        return None
    try:
        return Recipe(**record["recipe"] | {"epochs": record["epochs_kept"]})
    except (KeyError, TypeError, InputError):
        raise InputError(
            "{file} is damaged. Restore it, or remove it from the model's folder.", file=RECORD_FILE
        ) from None


def is_noise_seeded(folder: Path) -> bool:
    record = _record(folder)
    return bool(record.get("privacy") and record.get("is_seed_chosen"))


def _record(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RECORD_FILE).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) and record.get("kind") == "training" else {}
