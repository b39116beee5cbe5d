"""One step of training: plain, or with DP-SGD."""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from mia_core.base.errors import InputError
from mia_core.models.language import opacus_internals
from mia_core.models.language.batching import by_length, mixed_precision
from mia_core.models.language.recipe import Recipe

_CLIPPING_NORM = 1.0
# DP-SGD holds one gradient for each text at once; this bounds their total size.
_MOST_GRADIENT_VALUES = 200_000_000


class PlainSteps:
    def __init__(
        self, network: Any, rows: Sequence[list[int]], recipe: Recipe, rng: np.random.Generator
    ) -> None:
        self._network, self._rows, self._recipe, self._rng = network, rows, recipe, rng
        self._weights = [weight for weight in network.parameters() if weight.requires_grad]
        self._optimiser = torch.optim.AdamW(
            self._weights, recipe.learning_rate, weight_decay=recipe.weight_decay, fused=True
        )
        self.per_epoch = math.ceil(len(rows) / recipe.batch_size)

    def batches(self) -> Iterator[list[list[int]]]:
        for batch in np.array_split(self._rng.permutation(len(self._rows)), self.per_epoch):
            yield [self._rows[row] for row in batch]

    def take(self, batch: list[list[int]]) -> None:
        predicted = sum(len(row) - 1 for row in batch)
        for _places, tokens, mask in by_length(batch, self._network.device):
            with mixed_precision(tokens.device):
                loss = self._summed_losses(tokens, mask).sum() / predicted
            loss.backward()
        self._optimiser.step()
        self._optimiser.zero_grad()

    def _summed_losses(self, tokens: Any, mask: Any) -> Any:
        # Opacus needs a row of positions for each text, where the model would share one.
        positions = torch.arange(tokens.shape[1] - 1, device=tokens.device).repeat(len(tokens), 1)
        logits = self._network(
            tokens[:, :-1], attention_mask=mask[:, :-1], position_ids=positions, use_cache=False
        ).logits
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(),
            tokens[:, 1:].flatten(),
            reduction="none",
            label_smoothing=self._recipe.label_smoothing,
        )
        return (losses.view(len(tokens), -1) * mask[:, 1:]).sum(1)


class PrivateSteps(PlainSteps):
    """Each text's gradient is clipped, and their sum gets noise. A row must be one whole text."""

    def __init__(
        self, network: Any, rows: Sequence[list[int]], recipe: Recipe, rng: np.random.Generator
    ) -> None:
        from opacus import GradSampleModule
        from opacus.accountants import PRVAccountant
        from opacus.optimizers import DPOptimizer

        super().__init__(network, rows, recipe, rng)
        self.sample_rate = 1 / self.per_epoch
        self.noise_multiplier = _noise_needed(recipe, len(rows), self.per_epoch)
        self._hooks = GradSampleModule(network, loss_reduction="sum")
        self._optimiser = DPOptimizer(
            self._optimiser,
            noise_multiplier=self.noise_multiplier,
            max_grad_norm=_CLIPPING_NORM,
            expected_batch_size=len(rows) * self.sample_rate,
        )
        opacus_internals.draw_noise_from(self._optimiser, rng)
        self._accountant = PRVAccountant()

    def batches(self) -> Iterator[list[list[int]]]:
        """Poisson sampling, which the accountant assumes."""
        for _step in range(self.per_epoch):
            drawn = np.flatnonzero(self._rng.random(len(self._rows)) < self.sample_rate)
            yield [self._rows[row] for row in drawn.tolist()]

    def take(self, batch: list[list[int]]) -> None:
        most = max(1, _MOST_GRADIENT_VALUES // sum(weight.numel() for weight in self._weights))
        for _places, tokens, mask in by_length(batch, self._network.device):
            for part, shown in zip(tokens.split(most), mask.split(most), strict=True):
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "Full backward hook")
                    with mixed_precision(part.device):
                        losses = self._summed_losses(part, shown) / shown[:, 1:].sum(1)
                    losses.sum().backward()
                self._optimiser.signal_skip_step()
                self._optimiser.step()
                self._optimiser.zero_grad(set_to_none=True)
        opacus_internals.step_on_no_text(self._optimiser)
        self._optimiser.zero_grad(set_to_none=True)
        self._accountant.step(noise_multiplier=self.noise_multiplier, sample_rate=self.sample_rate)

    def finish(self) -> float:
        """Takes Opacus off the network, and returns the epsilon that was spent."""
        self._hooks.to_standard_module()
        with warnings.catch_warnings(action="ignore"):
            return float(self._accountant.get_epsilon(self._recipe.delta))


@cache
def _noise_needed(recipe: Recipe, texts: int, steps: int) -> float:
    from opacus.accountants.utils import get_noise_multiplier

    if recipe.delta >= 1 / texts:
        raise InputError(
            "delta is {delta}, which would allow whole texts to be revealed. Give one well under "
            "1 in {texts}, the number of texts.",
            delta=f"{recipe.delta:g}",
            texts=texts,
        )
    try:
        # The search passes through extreme values, and warns about each.
        with warnings.catch_warnings(action="ignore"):
            return float(
                get_noise_multiplier(
                    target_epsilon=recipe.epsilon,
                    target_delta=recipe.delta,
                    sample_rate=1 / steps,
                    steps=steps * recipe.epochs,
                    accountant="prv",
                )
            )
    except (ValueError, RuntimeError, MemoryError):
        raise InputError(
            "No level of noise gives an epsilon of {epsilon} with this delta. Choose an epsilon "
            "nearer to the usual 1 to 10, a larger delta or fewer epochs.",
            epsilon=f"{recipe.epsilon:g}",
        ) from None
