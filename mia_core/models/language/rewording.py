"""Neighbours of a text: the same text, with a few words changed by a masked model."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import TypeAlias

import numpy as np
import torch

from mia_core.base.i18n import _
from mia_core.base.progress import Progress, silent
from mia_core.models.language.batching import by_length, mixed_precision
from mia_core.models.language.loading import LanguageModel
from mia_core.texts.conversation import Conversation, turns_to_score

# Each neighbour changes another fifth of the words. A fixed share, unlike a fixed number, moves
# the mean loss of a long text as much as that of a short one.
NEIGHBOURS = 5
_CANDIDATES = 20
_WORD = re.compile(r"([\u3040-\u9fff]|[^\W_\u3040-\u9fff]+)")

# A text cut at its words, which have the odd places.
Pieces: TypeAlias = list[str]


def neighbours(
    masked: LanguageModel, texts: Sequence[str], seed: int, progress: Progress = silent
) -> list[str]:
    """``NEIGHBOURS`` for each text, in order. All but the changed words stays as it was."""
    conversations = [text for text in texts if isinstance(text, Conversation)]
    if not conversations:
        return _reworded(masked, texts, seed, progress)
    turns = list(zip(conversations, turns_to_score(conversations, replies=True), strict=True))
    replies = [each.messages[turn]["content"] for each, scored in turns for turn in scored]
    found, made = iter(_reworded(masked, replies, seed, progress)), list[str]()
    for each, scored in turns:
        versions = {turn: list(islice(found, NEIGHBOURS)) for turn in scored}
        made += [each.saying({t: v[n] for t, v in versions.items()}) for n in range(NEIGHBOURS)]
    return made


def _reworded(
    masked: LanguageModel, texts: Sequence[str], seed: int, progress: Progress
) -> list[str]:
    rng = np.random.default_rng(seed)
    drafts: list[Pieces] = []
    holes: list[list[int]] = []
    for text in texts:
        pieces = _WORD.split(text)
        words = rng.permutation(np.arange(1, len(pieces), 2)).tolist()
        for turn in range(NEIGHBOURS):
            drafts.append(list(pieces))
            holes.append(sorted(words[turn::NEIGHBOURS] or words[:1]))

    rows, owners = [], []
    for draft, pieces in enumerate(drafts):
        for row, filled in _masked_rows(masked, pieces, holes[draft]):
            rows.append(row)
            owners.append((pieces, filled))
    done = 0
    with torch.no_grad(), mixed_precision(masked.network.device):
        for places, tokens, mask in by_length(rows, masked.network.device):
            progress(done / len(rows), _("Rewording the texts with {model}", model=masked.name))
            is_hole = (tokens == masked.tokenizer.mask_token_id) & mask.bool()
            logits = masked.network(tokens, attention_mask=mask).logits[is_hole]
            proposals = iter(logits.topk(min(_CANDIDATES, logits.shape[1])).indices.tolist())
            for pieces, filled in (owners[place] for place in places):
                for hole in filled:
                    pieces[hole] = _replacement(masked, pieces[hole], next(proposals))
            done += len(places)
    return ["".join(pieces) for pieces in drafts]


def _masked_rows(
    masked: LanguageModel, pieces: Pieces, holes: list[int]
) -> list[tuple[list[int], list[int]]]:
    """The windows that have a hole, each with the places of its holes among the pieces."""
    tokenizer, hidden = masked.tokenizer, set(holes)
    text = "".join(tokenizer.mask_token if p in hidden else word for p, word in enumerate(pieces))
    first, *tokens, last = tokenizer(text, verbose=False)["input_ids"]
    if tokens.count(tokenizer.mask_token_id) != len(holes):
        # The text spells the mask itself.
        safe = [piece.replace("[", "(").replace("<", "(") for piece in pieces]
        return _masked_rows(masked, safe, holes) if safe != pieces else []
    rows, left = [], iter(holes)
    for start in range(0, len(tokens), masked.window - 2):
        window = tokens[start : start + masked.window - 2]
        if filled := [next(left) for _hole in range(window.count(tokenizer.mask_token_id))]:
            rows.append(([first, *window, last], filled))
    return rows


def _replacement(masked: LanguageModel, word: str, candidates: list[int]) -> str:
    for candidate in candidates:
        other = masked.decode([candidate]).strip()
        if other.isalnum() and other.casefold() != word.casefold():
            return other[0].upper() + other[1:] if word[0].isupper() else other
    return word
