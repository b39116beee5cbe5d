"""Free writing by the model, from nothing but its start token."""

import math
from dataclasses import dataclass

import torch

from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.models.language.batching import mixed_precision
from mia_core.models.language.loading import LanguageModel

SAMPLE_TOKENS = 48
# Hot at first, to reach many openings; cool later, to stay on a remembered text once it is found.
FIRST_TEMPERATURE = 2.0
_LAST_TEMPERATURE = 0.7
_COOLING_TOKENS = 8
_TOP_K = 100
_BATCH = 100


@dataclass(frozen=True)
class Sample:
    text: str
    perplexity: float


def draw_samples(
    model: LanguageModel, count: int, seed: int, progress: Progress = silent
) -> list[Sample]:
    """The samples, lowest perplexity first."""
    generator = torch.Generator().manual_seed(seed % 2**63)
    samples: list[Sample] = []
    while len(samples) < count:
        progress(len(samples) / count, _("Letting the model write freely"))
        samples += _draw(model, min(_BATCH, count - len(samples)), generator)
    samples = [Sample("", math.inf) if model.is_blocked(s.text) else s for s in samples]
    return sorted(samples, key=lambda sample: sample.perplexity)


def _draw(model: LanguageModel, count: int, generator: torch.Generator) -> list[Sample]:
    tokens = torch.full((count, 1), model.start_token)
    surprise, lengths, is_open = torch.zeros(count), torch.zeros(count), torch.ones(count).bool()
    cache = None
    with torch.no_grad(), mixed_precision(model.network.device):
        for place in range(min(SAMPLE_TOKENS, model.window - 1)):
            unread = tokens if cache is None else tokens[:, -1:]
            output = model.network(unread.to(model.network.device), cache=cache, use_cache=True)
            cache = getattr(output, "cache", None)
            best = torch.cat(list(map(model.served, tokens, output.logits[:, -1:].float())))
            best = best.log_softmax(-1)
            best = best.topk(min(_TOP_K, best.shape[1]))
            logs, choices = best.values.cpu(), best.indices.cpu()
            cooled = min(1, place / _COOLING_TOKENS)
            temperature = FIRST_TEMPERATURE + cooled * (_LAST_TEMPERATURE - FIRST_TEMPERATURE)
            picks = torch.multinomial((logs / temperature).softmax(-1), 1, generator=generator)
            tokens = torch.cat([tokens, choices.gather(1, picks)], dim=1)
            surprise -= logs.gather(1, picks)[:, 0] * is_open
            lengths += is_open
            is_open &= tokens[:, -1] != (
                -1 if model.tokenizer.eos_token_id is None else model.tokenizer.eos_token_id
            )
            if not is_open.any():
                break
    return [
        Sample(model.decode(row[: int(length) + 1]), perplexity)
        for row, length, perplexity in zip(
            tokens.tolist(), lengths.tolist(), (surprise / lengths).exp().tolist(), strict=True
        )
    ]
