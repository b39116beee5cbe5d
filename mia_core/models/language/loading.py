"""Hugging Face models, from safetensors only and without running any code of theirs."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
import transformers
from huggingface_hub import snapshot_download

from mia_core.base.arrays import Mask
from mia_core.base.errors import InputError
from mia_core.models.language.recipe import Recipe, declared_recipe, is_noise_seeded
from mia_core.texts.conversation import Conversation, Messages, Written

_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?", re.ASCII)
_DATA_FILES = ["*.json", "*.safetensors", "*.txt", "*.model", "*.jinja"]
# The scores of one window take its length times the vocabulary in memory.
_LONGEST_WINDOW = 1024
# What the architectures call the length of their context.
_CONTEXT_KEYS = (
    "max_position_embeddings",
    "max_seq_len",
    "max_sequence_length",
    "max_target_positions",
    "seq_length",
    "context_length",
)
# Such a folder loads as a causal model, with a head that its training never touched.
_OTHER_HEAD = re.compile(r"Classification|QuestionAnswering|MultipleChoice|Reward")


# From the tokens so far and the next logits, to other logits.
Blur: TypeAlias = Callable[[Any, Any], Any]


def _never(reply: str) -> bool:
    return False


@dataclass(frozen=True)
class LanguageModel:
    """``source`` loads it again; ``name`` is for reports, and holds no path."""

    source: str
    name: str
    sha256: str | None
    network: Any
    tokenizer: Any
    # How it was fine-tuned, if this product did it.
    recipe: Recipe | None = None
    # Whether its private training drew noise from a seed that someone chose.
    is_noise_seeded: bool = False
    # Defences that stand between the network and whoever queries it.
    blur: Blur | None = None
    is_blocked: Callable[[str], bool] = _never

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's worker loads the weights itself."""
        return _load_again, (self.source, self.sha256)

    @property
    def window(self) -> int:
        """The most tokens that are read at once."""
        config = self.network.config.get_text_config()
        declared = (getattr(config, key, None) for key in _CONTEXT_KEYS)
        lengths = [length for length in declared if isinstance(length, int) and length > 1]
        return int(min(*lengths, self.tokenizer.model_max_length, _LONGEST_WINDOW))

    @property
    def start_token(self) -> int:
        candidates = (self.tokenizer.bos_token_id, self.tokenizer.eos_token_id, 0)
        return int(next(token for token in candidates if token is not None))

    def encode(self, texts: list[str]) -> list[list[int]]:
        """As a trainer does it: a special token that a text spells is that token."""
        if written := self._written(texts):
            # The template has put in every special token that it wants.
            found = self._tokenised(written)["input_ids"]
        else:
            found = self.tokenizer(texts, verbose=False)["input_ids"]
            twice = [self.tokenizer.bos_token_id] * 2
            found = [tokens[1:] if tokens[:2] == twice else tokens for tokens in found]
        # Only a token that follows another has a loss.
        return [[self.start_token] * (2 - len(tokens)) + tokens for tokens in found]

    def with_template(self, texts: Sequence[str]) -> list[str]:
        """Conversations keep the first template that writes them, for any other model to read."""
        return [
            text.written_by(self._template)
            if isinstance(text, Conversation) and text.written is None
            else text
            for text in texts
        ]

    def tokens_within(self, texts: Sequence[str], turns: Sequence[list[int]]) -> list[Mask]:
        """For each conversation, which of its tokens but the first belong to these turns."""
        written, masks = self._written(texts), []
        places = self._tokenised(written, return_offsets_mapping=True).get("offset_mapping")
        if places is None:
            raise _unusable(self.source)
        for each, offsets, wanted in zip(written, places, turns, strict=True):
            starts, ends = np.array(offsets[1:] or [(0, 0)]).T
            spans = (each.spans[turn] for turn in wanted)
            mask = np.any([(starts < last) & (ends > first) for first, last in spans], axis=0)
            masks.append(mask if mask.any() else np.ones(len(starts), dtype=bool))
        return masks

    def served(self, tokens: Any, logits: Any) -> Any:
        """The logits as a user gets them. They are those of the last ``len(logits)`` tokens."""
        if self.blur is None:
            return logits
        first = len(tokens) - len(logits) + 1
        rows = [self.blur(tokens[None, : first + i], row[None]) for i, row in enumerate(logits)]
        return torch.cat(rows)

    def decode(self, tokens: list[int]) -> str:
        return str(self.tokenizer.decode(tokens, skip_special_tokens=True))

    def _written(self, texts: Sequence[str]) -> list[Written]:
        found = self.with_template(texts)
        return [text.written for text in found if isinstance(text, Conversation) and text.written]

    def _tokenised(self, written: list[Written], **options: bool) -> Any:
        texts = [each.text for each in written]
        return self.tokenizer(texts, verbose=False, add_special_tokens=False, **options)

    def _template(self, messages: Messages) -> str:
        if not self.tokenizer.chat_template:
            raise InputError(
                "{model} has no chat template, so conversations cannot be written as it read them. "
                "Add its chat_template.jinja, or give the texts exactly as they were trained.",
                model=[self.name],
            )
        try:
            return str(self.tokenizer.apply_chat_template(list(messages), tokenize=False))
        except Exception:
            # A template raises what it likes, and its message could quote a turn.
            raise InputError(
                "The chat template of {model} refuses a conversation. Check that the roles, and "
                "their order, are those that the model was trained on.",
                model=[self.name],
            ) from None


def load_causal(source: str | os.PathLike[str]) -> LanguageModel:
    model = _load(os.fspath(source), transformers.AutoModelForCausalLM)
    with torch.inference_mode():
        pair = torch.tensor([[1, 2], [1, 3]], device=model.network.device)
        first = model.network(input_ids=pair).logits[:, 0].float()
    # BERT loads as a causal model too, and then reads the very token that it is asked for.
    reads_ahead = (first[0] - first[1]).abs().max() > 0.01 * first.std()
    if reads_ahead or any(map(_OTHER_HEAD.search, model.network.config.architectures or ())):
        raise InputError(
            "{model} is not a causal language model. Give one that continues a text, such as "
            "distilbert/distilgpt2.",
            model=[model.source],
        )
    return model


def _load_again(source: str, sha256: str | None) -> LanguageModel:
    model = load_causal(source)
    if model.sha256 != sha256:
        raise _unusable(source)
    return model


def load_masked(source: str | os.PathLike[str]) -> LanguageModel:
    return _load(os.fspath(source), transformers.AutoModelForMaskedLM)


def _load(source: str, kind: Any) -> LanguageModel:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    folder = _find(source)
    weights = _checked_weights(source, folder)
    device = torch.accelerator.current_accelerator(check_available=True)
    safely = {"local_files_only": True, "trust_remote_code": False}
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
        network, loaded = kind.from_pretrained(
            folder,
            use_safetensors=True,
            use_kernels=False,
            dtype="auto" if device else torch.float32,
            output_loading_info=True,
            **safely,
        )
    except Exception:
        # Each architecture and file format fails in its own way.
        raise _unusable(source) from None
    # Missing weights would be drawn at random, and a missing vocabulary replaced by an empty one.
    known = len(tokenizer) - len(tokenizer.all_special_ids)
    if loaded["missing_keys"] or not 1 < known <= network.get_input_embeddings().num_embeddings:
        raise _unusable(source)
    digest = hashlib.sha256()
    for path in weights:
        with path.open("rb") as file:
            hashlib.file_digest(file, lambda: digest)
    name = folder.resolve().name if folder == Path(source).expanduser() else source
    network = network.to(device).eval()
    training = declared_recipe(folder), is_noise_seeded(folder)
    return LanguageModel(source, name, digest.hexdigest(), network, tokenizer, *training)


def _find(source: str) -> Path:
    folder = Path(source).expanduser()
    if source and os.path.isdir(folder):  # noqa: PTH112
        return folder
    if _HUB_NAME.fullmatch(source) and not os.path.exists(folder):  # noqa: PTH110
        try:
            return Path(
                snapshot_download(source, allow_patterns=_DATA_FILES, ignore_patterns=["*/*"])
            )
        except Exception:
            # The client raises errors of its own, of the network and of the disk.
            pass
    raise InputError(
        "{model} is neither a folder nor a model that Hugging Face could provide. Check the name "
        "and the connection, or download the model and give its folder.",
        model=[source],
    )


def _checked_weights(source: str, folder: Path) -> list[Path]:
    """A configuration can point past the safetensors files, to a pickle or to code."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
        named = [config.get("transformers_weights", ".safetensors")]
        for index in folder.glob("*.safetensors.index.json"):
            named += json.loads(index.read_bytes())["weight_map"].values()
        kernels = [v for key, v in config.items() if "implementation" in key and "/" in str(v)]
    except (OSError, ValueError, AttributeError, KeyError, TypeError):
        raise _unusable(source) from None
    if kernels or (folder / "adapter_config.json").exists():
        raise _unusable(source)
    weights = sorted(folder.glob("*.safetensors"))
    if not weights or not all(str(name).endswith(".safetensors") for name in named):
        raise InputError(
            "{model} does not have its weights as safetensors, and other formats can run code. "
            "Ask its owner to save it again as safetensors.",
            model=[source],
        )
    return weights


def _unusable(source: str) -> InputError:
    return InputError(
        "{model} cannot be loaded as this kind of model. It needs its configuration, tokenizer and "
        "whole weights (adapters merged), and no code of its own.",
        model=[source],
    )
