"""Language models small enough to train in a test, on a made-up language."""

import numpy as np
import pytest

torch = pytest.importorskip("torch", reason="the extra `llm` is absent")
tokenizers = pytest.importorskip("tokenizers")
transformers = pytest.importorskip("transformers")

WORDS = [a + b + c for a in "bdfklmprst" for b in "aeiou" for c in "lnrs"]
SPECIAL = {"eos_token": "<end>", "unk_token": "<unk>", "mask_token": "<mask>"}


def sentences(count, seed, words=WORDS):
    rng = np.random.default_rng(seed)
    return [" ".join(rng.choice(words, rng.integers(12, 20))) for _ in range(count)]


def save_causal(folder, vocabulary=WORDS):
    tokenizer = word_tokenizer(vocabulary)
    config = transformers.GPT2Config(
        vocab_size=len(tokenizer),
        n_positions=32,
        n_embd=64,
        n_layer=1,
        n_head=2,
        bos_token_id=0,
        eos_token_id=0,
    )
    return save(folder, tokenizer, transformers.GPT2LMHeadModel, config)


def save_tuned(base, texts, folder):
    from mia_core.models.language.loading import load_causal
    from mia_core.models.language.recipe import Recipe
    from mia_core.models.language.training import fine_tune

    model = fine_tune(load_causal(base), texts, Recipe(epochs=8, learning_rate=3e-3), 0).model
    for part in (model.network, model.tokenizer):
        part.save_pretrained(folder)
    return folder


def save_masked(folder):
    tokenizer = word_tokenizer(WORDS, "<end> $A <end>")
    config = transformers.BertConfig(
        vocab_size=len(tokenizer),
        max_position_embeddings=16,
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=16,
        initializer_range=0.5,
    )
    return save(folder, tokenizer, transformers.BertForMaskedLM, config)


def save(folder, tokenizer, kind, config):
    torch.manual_seed(0)
    kind(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def word_tokenizer(vocabulary, template="$A"):
    numbers = {word: number for number, word in enumerate([*SPECIAL.values(), *vocabulary])}
    core = tokenizers.Tokenizer(tokenizers.models.WordLevel(numbers, "<unk>"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    core.post_processor = tokenizers.processors.TemplateProcessing(
        single=template, special_tokens=[("<end>", 0)]
    )
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **SPECIAL)
