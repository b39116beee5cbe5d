"""What a model thinks of each token of each text, and the attacks that follow from it."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from mia_core.base.arrays import Array, Floats, Mask
from mia_core.base.errors import InputError
from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.models.language.batching import by_length, windows
from mia_core.models.language.loading import LanguageModel
from mia_core.texts.conversation import Conversation, turns_to_score

_LEAST_LIKELY_SHARE = 0.2
_ROWS_IN_CACHE = 8


@dataclass(frozen=True)
class Scored:
    """One text. ``columns`` has a row for each token but the first.

    In a conversation, ``counted`` marks the rows that the attacks use.
    """

    tokens: list[int]
    columns: Floats
    counted: Mask | None = None

    @property
    def counted_tokens(self) -> list[int]:
        return list(map(int, self._kept(np.array(self.tokens[1:]))))

    @property
    def log_probabilities(self) -> Floats:
        return self._kept(self.columns[:, 0])

    @property
    def standardised(self) -> Floats:
        """Against the mean and spread of the log-probability of what the model might have said."""
        return self._kept(self.columns[:, 1])

    @property
    def is_first_choice(self) -> Floats:
        return self.columns[:, 2]

    def _kept(self, values: Array) -> Array:
        return values if self.counted is None else values[self.counted]


def score(
    model: LanguageModel, texts: Sequence[str], progress: Progress = silent, *, detail: bool = False
) -> list[Scored]:
    """Without ``detail``, only the log-probabilities are computed."""
    encoded = model.encode(list(texts))
    cut = [windows(tokens, model.window) for tokens in encoded]
    rows = [window for text in cut for window in text]
    scored: dict[int, Floats] = {}
    done, total = 0, sum(map(len, rows))
    with torch.inference_mode():
        for places, tokens, mask in by_length(rows, model.network.device):
            progress(done / total, _("Scoring the texts with {model}", model=model.name))
            logits = model.network(tokens[:, :-1], attention_mask=mask[:, :-1]).logits
            for row, place in enumerate(places):
                length = len(rows[place])
                served = model.served(tokens[row, : length - 1], logits[row, : length - 1])
                scored[place] = _columns(served, tokens[row, 1:length], detail)
                done += length
    in_order = (scored[place] for place in range(len(rows)))
    if not all(np.isfinite(columns).all() for columns in scored.values()):
        raise InputError(
            "{model} gives losses that are not finite numbers. Its weights are damaged, or its "
            "training diverged: train it again with a lower learning rate.",
            model=[model.name],
        )
    return [
        Scored(tokens, np.concatenate([next(in_order) for _window in text]))
        for tokens, text in zip(encoded, cut, strict=True)
    ]


def on_turns(
    model: LanguageModel, texts: Sequence[str], scored: list[Scored], *, replies: bool = True
) -> list[Scored]:
    """Conversations count for the assistant's replies, or for the rest. Plain texts stay whole."""
    conversations = [text for text in texts if isinstance(text, Conversation)]
    if not conversations:
        return scored
    masks = model.tokens_within(texts, turns_to_score(conversations, replies=replies))
    return [replace(text, counted=mask) for text, mask in zip(scored, masks, strict=True)]


def mean_losses(texts: Sequence[Scored]) -> Floats:
    return np.array([-text.log_probabilities.mean() for text in texts])


def losses_per_byte(model: LanguageModel, texts: Sequence[Scored]) -> Floats:
    """Comparable between models that cut a text into different tokens."""
    sizes = [max(1, len(model.decode(text.counted_tokens).encode())) for text in texts]
    return np.array([-t.log_probabilities.sum() / n for t, n in zip(texts, sizes, strict=True)])


def capped_differences(ours: Sequence[Scored], theirs: Sequence[Scored]) -> Floats:
    """Our mean loss minus theirs, where no token counts for more than one nat.

    Fine-tuning teaches some tokens for all texts (a layout, a signature), and their large gains
    would drown the small one that a member has on every token.
    """
    gaps = (b.log_probabilities - a.log_probabilities for a, b in zip(ours, theirs, strict=True))
    return np.array([gap.clip(-1, 1).mean() for gap in gaps])


def zlib_ratios(losses: Floats, texts: Sequence[str]) -> Floats:
    return np.asarray(losses / [len(zlib.compress(text.encode())) for text in texts])


def min_k(values: Sequence[Floats]) -> Floats:
    """Minus the mean of each text's lowest fifth."""
    return np.array([-np.sort(v)[: math.ceil(_LEAST_LIKELY_SHARE * len(v))].mean() for v in values])


def _columns(logits: Any, next_tokens: Any, detail: bool) -> Floats:
    step = _ROWS_IN_CACHE if logits.device.type == "cpu" else len(logits)
    blocks = []
    for block, wanted in zip(logits.split(step), next_tokens.split(step), strict=True):
        # Some models forbid a token with minus infinity, which no mean survives.
        logs = block.float().log_softmax(-1).clamp_min_(-1e4)
        columns = [logs.gather(1, wanted[:, None])[:, 0]]
        if detail:
            weighted = logs.exp().mul_(logs)
            mean = weighted.sum(-1)
            spread = (weighted.mul_(logs).sum(-1) - mean**2).clamp_min(1e-8).sqrt()
            columns += [(columns[0] - mean) / spread, (columns[0] >= logs.amax(-1)).float()]
        blocks.append(torch.stack(columns, dim=1))
    return np.asarray(torch.cat(blocks).cpu(), dtype=np.float64)
