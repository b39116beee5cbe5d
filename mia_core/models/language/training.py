"""Fine-tuning: the one trainer behind `mia train`, the shadow models and the demo."""

import copy
import math
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.models.language import scoring
from mia_core.models.language.batching import windows
from mia_core.models.language.loading import LanguageModel
from mia_core.models.language.recipe import Recipe
from mia_core.models.language.steps import PlainSteps, PrivateSteps
from mia_core.texts.conversation import Conversation

# Dropout draws from torch's one global generator, which two trainings must not share.
_GENERATOR = threading.Lock()


@dataclass(frozen=True)
class Privacy:
    """What the accountant counted. The guarantee is for one text."""

    epsilon: float
    delta: float
    noise_multiplier: float
    sample_rate: float
    steps: int
    # A text's windows would each spend its budget, so only the first is trained on.
    texts_cut: int


@dataclass(frozen=True)
class Trained:
    model: LanguageModel
    epochs_kept: int
    # Before the training, then after each epoch.
    validation_losses: tuple[float, ...]
    privacy: Privacy | None


def fine_tune(
    base: LanguageModel,
    texts: Sequence[str],
    recipe: Recipe,
    seed: int,
    progress: Progress = silent,
    *,
    validation: Sequence[str] = (),
    patience: int | None = None,
) -> Trained:
    """Trains a copy of ``base``.

    With ``patience``, it stops after that many epochs without a gain, and keeps the best one.
    """
    # A chat template ends its own turns.
    is_ended = base.tokenizer.eos_token_id is None or isinstance(texts[0], Conversation)
    end = [] if is_ended else [base.tokenizer.eos_token_id]
    cut = [windows(tokens + end, base.window) for tokens in base.encode(list(texts))]
    rows = [row for text in cut for row in (text[:1] if recipe.epsilon else text)]
    rng = np.random.default_rng(seed)
    with _GENERATOR, torch.random.fork_rng():
        torch.manual_seed(int(rng.integers(2**63)))
        network = _trainable(base.network, recipe)
        model = replace(base, sha256=None, network=network, recipe=recipe)
        steps = (PrivateSteps if recipe.epsilon else PlainSteps)(network, rows, recipe, rng)
        losses, kept, best = _validate(model, validation), 0, None
        for epoch in range(1, recipe.epochs + 1):
            network.train()
            step = _("Training, epoch {epoch} of {epochs}", epoch=epoch, epochs=recipe.epochs)
            for done, batch in enumerate(steps.batches()):
                progress((epoch - 1 + done / steps.per_epoch) / recipe.epochs, step)
                steps.take(batch)
            losses += _validate(model, validation)
            if not patience:
                kept = epoch
            elif losses[-1] < min(losses[1:-1], default=math.inf):
                kept, best = epoch, copy.deepcopy(network.state_dict())
            elif epoch - kept >= patience:
                break
    privacy = None
    if isinstance(steps, PrivateSteps):
        noise = steps.noise_multiplier, steps.sample_rate, epoch * steps.per_epoch
        privacy = Privacy(steps.finish(), recipe.delta, *noise, sum(len(t) > 1 for t in cut))
    if best:
        network.load_state_dict(best)
    network = network.merge_and_unload() if recipe.lora_rank else network
    model = replace(model, network=network.requires_grad_().eval())
    return Trained(model, kept, tuple(losses), privacy)


def _trainable(original: Any, recipe: Recipe) -> Any:
    network = copy.deepcopy(original).float()
    for module in network.modules() if recipe.dropout is not None else ():
        if isinstance(module, torch.nn.Dropout):
            module.p = recipe.dropout
        elif isinstance(getattr(module, "attention_dropout", None), float):
            # Llama and its kin have no dropout layer, only this number.
            module.attention_dropout = recipe.dropout
    if not recipe.lora_rank:
        return network
    from peft import LoraConfig, get_peft_model

    rank = recipe.lora_rank
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "fan_in_fan_out")
        return get_peft_model(
            network, LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        )


def _validate(model: LanguageModel, texts: Sequence[str]) -> list[float]:
    model.network.eval()
    return [float(scoring.mean_losses(scoring.score(model, texts)).mean())] if texts else []
