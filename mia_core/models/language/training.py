"""Fine-tuning."""

import copy
import math
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from mia_core.i18n import _
from mia_core.models.language.batching import by_length, mixed_precision, windows
from mia_core.models.language.loading import LanguageModel
from mia_core.models.language.plan import Recipe
from mia_core.progress import Progress, silent

# Dropout draws from torch's one global generator, which two trainings must not share.
_GENERATOR = threading.Lock()


def fine_tune(
    base: LanguageModel,
    texts: Sequence[str],
    recipe: Recipe,
    seed: int,
    progress: Progress = silent,
) -> LanguageModel:
    """A trained copy of ``base``."""
    end = [] if base.tokenizer.eos_token_id is None else [base.tokenizer.eos_token_id]
    rows = [w for tokens in base.encode(list(texts)) for w in windows(tokens + end, base.window)]
    network = copy.deepcopy(base.network).float().train()
    optimiser = torch.optim.AdamW(network.parameters(), recipe.learning_rate, fused=True)
    rng = np.random.default_rng(seed)
    steps = math.ceil(len(rows) / recipe.batch_size)
    with _GENERATOR, torch.random.fork_rng():
        torch.manual_seed(int(rng.integers(2**63)))
        for epoch in range(recipe.epochs):
            step = _("Training, epoch {epoch} of {epochs}", epoch=epoch + 1, epochs=recipe.epochs)
            for done, batch in enumerate(np.array_split(rng.permutation(len(rows)), steps)):
                progress((epoch + done / steps) / recipe.epochs, step)
                chosen = [rows[row] for row in batch]
                predicted = sum(len(row) - 1 for row in chosen)
                for _places, tokens, mask in by_length(chosen, network.device):
                    (_summed_losses(network, tokens, mask).sum() / predicted).backward()
                optimiser.step()
                optimiser.zero_grad()
    return replace(base, sha256=None, network=network.eval())


def _summed_losses(network: Any, tokens: Any, mask: Any) -> Any:
    with mixed_precision(tokens.device):
        logits = network(tokens[:, :-1], attention_mask=mask[:, :-1], use_cache=False).logits
    losses = torch.nn.functional.cross_entropy(
        logits.flatten(0, 1).float(), tokens[:, 1:].flatten(), reduction="none"
    )
    return (losses.view(len(tokens), -1) * mask[:, 1:]).sum(1)
