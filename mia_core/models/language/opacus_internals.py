"""All that training takes from Opacus beyond its public API. It has a test."""

from typing import Any

import numpy as np


def draw_noise_from(optimiser: Any, rng: np.random.Generator) -> None:
    """Adds the noise as Opacus does, but torch's generator would keep 32 bits of a secret seed."""

    def add_noise() -> None:
        deviation = optimiser.noise_multiplier * optimiser.max_grad_norm
        for weight in optimiser.params:
            noise = weight.new_tensor(rng.standard_normal(tuple(weight.shape), np.float32))
            weight.grad = weight.summed_grad + deviation * noise

    optimiser.add_noise = add_noise


def step_on_no_text(optimiser: Any) -> None:
    """Ends a batch with an empty part, which brings the noise even if the batch drew no text."""
    for weight in optimiser.params:
        weight.grad_sample = weight.new_zeros((1, *weight.shape))
    optimiser.step()
