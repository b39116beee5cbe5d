import numpy as np
import pytest
from support.tiny import torch

from mia_core.models.language import opacus_internals

pytestmark = pytest.mark.slow


def test_opacus_steps_with_the_noise_of_the_given_generator():
    from opacus.optimizers import DPOptimizer

    weight = torch.nn.Parameter(torch.zeros(50))
    optimiser = DPOptimizer(
        torch.optim.SGD([weight], lr=1), noise_multiplier=3, max_grad_norm=2, expected_batch_size=4
    )
    opacus_internals.draw_noise_from(optimiser, np.random.default_rng(7))
    opacus_internals.step_on_no_text(optimiser)
    noise = np.random.default_rng(7).standard_normal(50, np.float32)
    np.testing.assert_allclose(weight.detach(), -noise * 3 * 2 / 4, rtol=1e-6)
