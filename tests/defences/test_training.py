import copy
import json

import numpy as np
import pytest
from scipy import optimize, stats
from support import tiny
from support.samples import codes, mia
from support.tiny import torch

import mia_core
from mia_core.models.language import steps, training
from mia_core.models.language.loading import load_causal
from mia_core.models.language.recipe import Recipe

pytestmark = pytest.mark.slow

TEXTS = tiny.sentences(64, 0)


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    (folder / "m.txt").write_text("\n".join(TEXTS))
    (folder / "h.txt").write_text("\n".join(tiny.sentences(64, 1)))
    return tiny.save_causal(folder / "base")


def train(base, out, *options):
    members = base.with_name("m.txt")
    return mia(
        "train", "--model", base, "--members", members, "--out", out, *options, "--json", "-"
    )


def weights(model):
    return torch.cat([weight.detach().flatten() for weight in model.network.parameters()])


def test_a_private_model_is_saved_audited_and_within_its_budget(base, tmp_path):
    options = "--epsilon", 2, "--batch-size", 64, "--epochs", 4
    record = json.loads(train(base, tmp_path / "dp", *options).stdout)
    privacy = record["privacy"]
    assert (record["recipe"]["lora_rank"], privacy["steps"], privacy["sample_rate"]) == (8, 4, 1)
    # Full batches compose into one Gaussian mechanism, whose exact curve is Balle and Wang's.
    mu, cdf = 2 / privacy["noise_multiplier"], stats.norm.cdf
    exact = optimize.brentq(
        lambda e: cdf(mu / 2 - e / mu) - np.exp(e) * cdf(-mu / 2 - e / mu) - 1e-5, 0, 20
    )
    assert 1.9 < exact <= privacy["epsilon"] <= 2
    saved = mia_core.audit_language_model(
        model=tmp_path / "dp", reference=base, members=TEXTS, holdout=base.with_name("h.txt")
    ).to_dict()
    assert "epsilon=2" in saved["model"]["settings"]["recipe"]
    assert "reference_identical" not in codes(saved)


def test_the_noise_is_secret_unless_a_seed_is_given(base, tmp_path):
    runs = {}
    for name, seed in {"a": (), "b": (), "c": ("--seed", 0), "d": ("--seed", 0)}.items():
        record = json.loads(train(base, tmp_path / name, "--epsilon", 1, *seed).stdout)
        assert codes(record) == ["noise_seeded"] * bool(seed)
        runs[name] = (tmp_path / name / "model.safetensors").read_bytes()
    assert runs["a"] != runs["b"] != runs["c"] == runs["d"]


@pytest.mark.parametrize("rank", [0, 4])
def test_a_private_step_is_the_mean_of_clipped_gradients_plus_noise(base, monkeypatch, rank):
    monkeypatch.setattr("mia_core.models.language.batching.has_bfloat16", lambda device: False)
    monkeypatch.setattr(steps, "_noise_needed", lambda *arguments: 0.5)
    monkeypatch.setattr(steps, "_CLIPPING_NORM", 0.01)
    model, recipe = load_causal(base), Recipe(batch_size=3, dropout=0, lora_rank=rank, epsilon=8)
    rows = model.encode([*TEXTS[:2], "bal bel bil"])
    network = training._trainable(model.network, recipe).train()
    expected = 0
    for row in map(torch.tensor, rows):
        trained = [weight for weight in network.parameters() if weight.requires_grad]
        parts = torch.autograd.grad(network(row[None], labels=row[None]).loss, trained)
        gradient = torch.cat([part.flatten() for part in parts])
        expected += gradient * min(1, 0.01 / gradient.norm()) / 3

    def gradient_of(batch):
        stepper = steps.PrivateSteps(copy.deepcopy(network), rows, recipe, np.random.default_rng(0))
        seen = []
        stepper._optimiser.attach_step_hook(
            lambda o: seen.extend(p.grad.flatten() for p in o.params)
        )
        stepper.take(batch)
        return torch.cat(seen)

    noise = gradient_of([])
    assert noise.std().item() == pytest.approx(0.5 * 0.01 / 3, rel=0.05)
    assert torch.allclose(gradient_of(rows) - noise, expected, atol=1e-6)


@pytest.mark.parametrize("setting", ["weight_decay", "dropout", "label_smoothing"])
def test_each_regulariser_changes_the_training(base, setting):
    model, plain = load_causal(base), Recipe(epochs=1, learning_rate=0.01)
    one, other = (
        training.fine_tune(model, TEXTS[:16], recipe, 0).model
        for recipe in (plain, plain.changed({setting: 0.5}))
    )
    assert not torch.allclose(weights(one), weights(other))


def test_early_stopping_keeps_the_best_epoch(base, tmp_path):
    holdout = base.with_name("h.txt")
    options = "--epochs", 30, "--learning-rate", 0.01, "--validation", holdout, "--patience", 2
    record = json.loads(train(base, tmp_path / "m", *options).stdout)
    losses = record["validation_losses"][1:]
    assert record["epochs_kept"] == np.argmin(losses) + 1 == len(losses) - 2
    result = mia_core.audit_language_model(model=tmp_path / "m", members=TEXTS, holdout=holdout)
    assert result.fit.holdout == pytest.approx(min(losses), abs=1e-5)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        *((("--epsilon", value), "epsilon is") for value in (0, -1, "nan", "inf", 1e-9)),
        (("--epsilon", 8, "--delta", 0.05), "well under 1 in 64"),
        (("--delta", 1e-6), "Add --epsilon"),
        (("--patience", 1), "Add --validation"),
    ],
)
def test_impossible_settings_get_one_message(base, tmp_path, options, said):
    run = train(base, tmp_path / "out", *options)
    assert (run.exit_code, said in run.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_an_interrupted_run_leaves_nothing_and_no_folder_is_overwritten(
    base, tmp_path, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(type(load_causal(base).tokenizer), "save_pretrained", interrupt)
    assert train(base, tmp_path / "out", "--epochs", 1).exit_code == 130
    assert list(tmp_path.iterdir()) == []
    assert "already exists" in train(base, base).stderr


def test_each_defence_does_its_part_and_the_monitor_sees_the_attack(base, tmp_path):
    members, log = tmp_path / "m.txt", tmp_path / "log.jsonl"
    members.write_text("\n".join(TEXTS + tiny.sentences(3, 5) * 30))
    recipe = "--epochs", 4, "--learning-rate", 3e-3
    mia("train", "--model", base, "--members", members, "--out", tmp_path / "m", *recipe)
    run = mia(
        *("llm", "--model", tmp_path / "m", "--reference", base, "--members", members),
        *("--holdout", base.with_name("h.txt"), "--request-log", log, "--json", "-"),
        *(f"--defence={name}" for name in ("dedupe", "filter", "noise=5", "epsilon=1")),
    )
    trials = json.loads(run.stdout)["defences"]
    assert [trial["before"]["extracted"] for trial in trials] == [3 / 67] * 4
    assert [trial["after"]["extracted"] for trial in trials] == [0] * 4
    _, filtered, noisy, private = trials
    assert filtered["after"]["rate"] == filtered["before"]["rate"]
    assert noisy["after"]["holdout_fit"] > noisy["before"]["holdout_fit"]
    assert private["epsilon_spent"] <= 1
    assert private["after"]["rate"]["auc"] < private["before"]["rate"]["auc"] - 0.1
    [client] = json.loads(mia("monitor", log, "--json", "-").stdout)["flagged"]
    assert client["reasons"] == ["completion"]


def test_the_randomiser_is_a_logits_processor(base):
    network, start = load_causal(base).network, torch.tensor([[3, 4]])
    options = {"do_sample": False, "min_length": 12, "max_length": 12}
    written = [
        network.generate(
            start, logits_processor=[mia_core.Randomiser(key, noise=3).logits], **options
        )
        for key in "aab"
    ]
    assert written[0].tolist() == written[1].tolist() != written[2].tolist()
