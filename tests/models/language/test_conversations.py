import json
import pickle
import shutil
from types import SimpleNamespace

import pytest
from support import tiny
from support.samples import codes, mia
from support.tiny import torch, transformers

import mia_core
from mia_core.models.language import loading, scoring
from mia_core.texts.conversation import as_conversation

pytestmark = pytest.mark.slow

TEMPLATE = (
    "{% for m in messages %}{% if m.role == 'tool' %}{{ raise_exception(m.content) }}{% endif %}"
    "{{ m.role }} {{ m.content | trim }} <end> {% endfor %}"
)


def chats(seed, reply=None):
    asked, answered = (tiny.sentences(120, seed + n) for n in (0, 100))
    return [
        [
            {"role": "system", "content": "bal ban"},
            {"role": "user", "content": " ".join(question.split()[: 12 if reply else 4])},
            {"role": "assistant", "content": reply or answer},
        ]
        for question, answer in zip(asked, answered, strict=True)
    ]


def write(path, conversations):
    path.write_text("".join(json.dumps({"id": 1, "messages": c}) + "\n" for c in conversations))
    return path


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    plain = tiny.save_causal(folder / "plain", [*tiny.WORDS, "system", "user", "assistant"])
    base = shutil.copytree(plain, folder / "base")
    (base / "chat_template.jinja").write_text(TEMPLATE)
    members, holdout = (write(folder / f"{seed}.jsonl", chats(seed)) for seed in (0, 1))
    recipe = ["--epochs", 8, "--learning-rate", 3e-3]
    mia("train", "--model", base, "--members", members, "--out", folder / "tuned", *recipe)
    return SimpleNamespace(
        plain=plain, base=base, tuned=folder / "tuned", members=members, holdout=holdout
    )


def test_the_loss_is_that_of_the_replies_under_the_template_which_training_keeps(lab):
    assert (lab.tuned / "chat_template.jinja").read_text() == TEMPLATE
    assert "*.jinja" in loading._DATA_FILES
    model, messages = loading.load_causal(lab.tuned), chats(0)[0]
    tokens = model.tokenizer.apply_chat_template(messages, return_tensors="pt")["input_ids"]
    labels, reply = torch.full_like(tokens, -100), len(messages[-1]["content"].split())
    labels[:, -1 - reply : -1] = tokens[:, -1 - reply : -1]
    texts = pickle.loads(pickle.dumps(model.with_template([as_conversation(messages)])))
    [scored] = scoring.on_turns(model, texts, scoring.score(model, texts))
    assert scored.tokens == tokens[0].tolist() == model.encode([texts[0].written.text])[0]
    wanted = model.network(tokens, labels=labels).loss.item()
    assert scoring.mean_losses([scored])[0] == pytest.approx(wanted, abs=1e-5)


def test_every_attack_runs_with_a_reference_that_has_no_template(lab, tmp_path):
    result = mia_core.audit_language_model(
        model=lab.tuned,
        reference=lab.plain,
        members=lab.members,
        holdout=[{"messages": messages} for messages in chats(1)],
        attacks="all",
        shadows=2,
        samples=100,
        masked_model=tiny.save_masked(tmp_path),
    )
    found = {attack.name: attack.auc for attack in result.attacks}
    assert result.verdict == "fail"
    assert min(found[name] for name in ("loss", "reference", "lira", "neighbour")) > 0.7
    assert result.extraction.completion.members_tested == 120
    assert "conversations_scored" in codes(result.to_dict())


def test_a_leak_in_the_prompts_alone_fails(lab, tmp_path):
    members, holdout = chats(0, "dal dan"), chats(1, "dal dan")
    tuned = tiny.save_tuned(lab.base, list(map(as_conversation, members)), tmp_path)
    result = mia_core.audit_language_model(
        model=tuned, reference=lab.base, members=members, holdout=holdout
    )
    assert result.verdict == "fail"
    assert max(result.attacks, key=lambda attack: attack.auc).name.endswith("_prompts")


def test_conversations_are_also_attacked_as_plain_texts(lab):
    sets = {"members": chats(0), "holdout": chats(1)}
    plain = {part: [str(as_conversation(chat)) for chat in each] for part, each in sets.items()}
    written, bare = (
        {
            attack.name: attack.auc
            for attack in mia_core.audit_language_model(
                model=lab.tuned, reference=lab.base, **each
            ).attacks
        }
        for each in (sets, plain)
    )
    assert written["reference_bare"] == pytest.approx(bare["reference"], abs=1e-3)


def test_plain_texts_for_a_chat_model_get_a_warning(lab):
    sets = {"members": tiny.sentences(100, 5), "holdout": tiny.sentences(100, 6)}
    saved = mia_core.audit_language_model(model=lab.tuned, **sets).to_dict()
    assert "template_unused" in codes(saved)


@pytest.mark.parametrize(
    ("model", "holdout", "said"),
    [
        ("plain", chats(1), "has no chat template"),
        ("tuned", tiny.sentences(120, 1), "mixes conversations and plain texts"),
        ("tuned", [*chats(1), [{"role": "tool", "content": "Zoé"}]], "refuses a conversation"),
    ],
)
def test_what_cannot_be_scored_as_it_was_trained_is_refused(lab, model, holdout, said):
    with pytest.raises(mia_core.InputError, match=said) as raised:
        mia_core.audit_language_model(model=getattr(lab, model), members=chats(0), holdout=holdout)
    assert "Zoé" not in str(raised.value)


def test_a_sequence_classifier_is_no_language_model(lab, tmp_path):
    config = transformers.AutoConfig.from_pretrained(lab.plain)
    tokenizer = tiny.word_tokenizer(tiny.WORDS)
    tiny.save(tmp_path, tokenizer, transformers.GPT2ForSequenceClassification, config)
    with pytest.raises(mia_core.InputError, match="not a causal language model"):
        loading.load_causal(tmp_path)


def test_a_context_declared_as_max_seq_len(tmp_path):
    tokenizer = tiny.word_tokenizer(tiny.WORDS)
    config = transformers.MptConfig(
        vocab_size=len(tokenizer), d_model=16, n_heads=2, n_layers=1, max_seq_len=8
    )
    model = loading.load_causal(tiny.save(tmp_path, tokenizer, transformers.MptForCausalLM, config))
    [text] = tiny.sentences(1, 0)
    assert model.window == 8
    assert len(scoring.score(model, [text])[0].log_probabilities) == len(text.split()) - 1


@pytest.mark.parametrize("is_chosen", [True, False])
def test_private_training_from_a_known_seed_is_in_the_report(lab, tmp_path, is_chosen):
    folder = shutil.copytree(lab.tuned, tmp_path / "private")
    record = json.loads((folder / "training.json").read_text())
    record |= {"privacy": {"epsilon": 8}, "is_seed_chosen": is_chosen}
    (folder / "training.json").write_text(json.dumps(record))
    result = mia_core.audit_language_model(model=folder, members=lab.members, holdout=lab.holdout)
    assert ("noise_seeded" in codes(result.to_dict())) == is_chosen
