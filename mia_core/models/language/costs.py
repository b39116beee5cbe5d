"""How long the slow attacks should take, in passes of the model over all the texts."""

from mia_core.models.language.batching import has_bfloat16
from mia_core.models.language.loading import LanguageModel
from mia_core.models.language.plan import Plan
from mia_core.models.language.rewording import NEIGHBOURS
from mia_core.models.language.sampling import SAMPLE_TOKENS

# In units of scoring one token, as measured with distilgpt2 on a processor.
_TRAINING, _SAMPLING, _REWORDING = 4.5, 1.3, 2.2
_SAVING_OF_BFLOAT16 = 2.5


def passes(model: LanguageModel, plan: Plan, tokens: int, times_trained: float) -> dict[str, float]:
    """``times_trained`` is how often a shadow model sees a text, on average."""
    speed = _SAVING_OF_BFLOAT16 if has_bfloat16(model.network.device) else 1
    return {
        "neighbour": NEIGHBOURS * (1 + _REWORDING / speed),
        "lira": plan.shadows * (1 + _TRAINING / speed * times_trained),
        "sampling": _SAMPLING / speed * plan.samples * SAMPLE_TOKENS / tokens,
    }
