"""Texts of any length, as padded batches that waste little."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

# A processor gains nothing from a larger batch, whose scores fall out of its cache.
_TOKENS_A_BATCH = {"cpu": 512}
_TOKENS_ON_A_GPU = 4096


def windows(tokens: list[int], size: int) -> list[list[int]]:
    """Each window starts on the last token of the one before, so every token is scored once."""
    return [tokens[start : start + size] for start in range(0, len(tokens) - 1, size - 1)]


def by_length(rows: Sequence[list[int]], device: Any) -> Iterator[tuple[list[int], Any, Any]]:
    """For each batch: the places of its rows, their tokens padded on the right, and the mask."""
    budget = _TOKENS_A_BATCH.get(device.type, _TOKENS_ON_A_GPU)
    order = sorted(range(len(rows)), key=lambda place: -len(rows[place]))
    start = 0
    while start < len(order):
        width = len(rows[order[start]])
        places = order[start : start + max(1, budget // width)]
        # A much shorter row is better off in the next batch.
        places = [place for place in places if 3 * len(rows[place]) >= 2 * width]
        start += len(places)
        tokens = torch.tensor([rows[p] + [0] * (width - len(rows[p])) for p in places])
        mask = torch.arange(width) < torch.tensor([[len(rows[p])] for p in places])
        yield places, tokens.to(device), mask.long().to(device)


def mixed_precision(device: Any) -> Any:
    """bfloat16 where the hardware has it: several times faster, but too coarse for scoring."""
    return torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))


def has_bfloat16(device: Any) -> bool:
    if device.type == "cpu":
        features = torch.cpu.get_capabilities()
        return bool(features.get("avx512_bf16") or features.get("amx_bf16"))
    return bool(device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False))
