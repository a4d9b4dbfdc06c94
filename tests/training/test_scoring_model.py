import json
import shutil

import numpy as np
import pytest
import torch
from tests.helpers import run
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.calibrate import calibrate
from inbox_triage.training.export import export, load
from inbox_triage.training.loop import Recipe
from inbox_triage.training.network import UrgencyNetwork
from inbox_triage.training.scoring_model import train_scoring_model
from inbox_triage.training.shrink import shrink
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example, Labelled, Pair
from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import TOKENIZER_FILE, Encoder, Window, Windower

LEVELS = {"purple": 1, "green": 4, "yellow": 6}


@pytest.fixture(scope="module")
def tiny_base(tmp_path_factory):
    folder = tmp_path_factory.mktemp("base")
    torch.manual_seed(0)
    config = BertConfig(hidden_size=32, num_hidden_layers=4, num_attention_heads=4, intermediate_size=32)
    BertModel(config).save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_file=str(ModelFolder().encoder / TOKENIZER_FILE)).save_pretrained(folder)
    return folder


def test_the_onnx_graph_scores_as_the_network_does():
    network, tokenizer = load(ModelFolder())
    cases = [("age 60", "My chest feels tight."), ("", "Thanks for the form, see you on Friday then."), ("", "A rash")]
    with torch.no_grad():
        expected = network.blended([Windower(tokenizer).windows(*case)[0] for case in cases])
    encoder = Encoder(ModelFolder().encoder)
    assert [encoder.score(*case) for case in cases] == pytest.approx(expected.tolist(), abs=2)


def test_weights_come_back_from_the_file_as_they_went_in(tmp_path):
    network, tokenizer = load(ModelFolder())
    sample = Windower(tokenizer).windows("age 60", "My chest feels tight. It began an hour ago.")
    again, _ = load(export(network, tokenizer, ModelFolder().manifest, sample, tmp_path))
    for before, after in zip(network.parameters(), again.parameters(), strict=True):
        assert (before - after).norm() <= 0.05 * before.norm()


def test_a_site_trains_calibrates_and_sorts_with_its_own_csv(tiny_base, tmp_path):
    rows = [f"{colour} number {number},{level}" for number in range(16) for colour, level in LEVELS.items()]
    labels, model = tmp_path / "labels.csv", tmp_path / "model"
    labels.write_text("\n".join(["text,level", *rows]))
    trained = run("train", labels, "--base", tiny_base, "--out", model, "--epochs", 30, "--rate", 0.003)
    assert trained.returncode == 0, trained.stderr
    assert run("calibrate", labels, "--model", model).returncode == 0
    items = json.loads(run("sort", labels, "--model", model, "--full", "--format", "json").stdout)["items"]
    assert [LEVELS[item["text"].split()[0]] for item in items] == sorted(list(LEVELS.values()) * 16)
    assert all(item["level"] <= 2 for item in items[:16])
    assert (model / "urgency_pair_head/1/runner.py").is_file()


def test_shrinking_keeps_what_a_layer_computes_when_its_parts_repeat(tiny_base):
    network = UrgencyNetwork.pretrained(str(tiny_base)).eval()
    layers = network.encoder.encoder.layer
    for layer in layers:
        attention = layer.attention.self
        for linear in (attention.query, attention.key, attention.value, layer.intermediate.dense):
            linear.weight.data = 10 * linear.weight[:8].repeat(4, 1)
    windows = [Window(ids, 2) for ids in np.random.default_rng(0).integers(1000, 9000, (60, 12)).tolist()]
    tokens = network.encoder.embeddings(torch.tensor([windows[0].ids]))
    before = layers[0](tokens)
    shrink(network, windows[1:])
    assert [len(layer.intermediate.dense.weight) for layer in layers] == [16, 13, 5]
    assert (layers[0](tokens) - before).abs().max() < 0.1 * (tokens - before).abs().max()


def test_a_shrunk_model_still_sorts_and_is_not_shrunk_twice(tiny_base, tmp_path):
    data = Labelled([Example(Case("purple"), 95), Example(Case("yellow"), 5)])
    recipe = Recipe(epochs=100, rate=0.003, shrink=True)
    model = train_scoring_model(data, str(tiny_base), recipe, tmp_path / "model", lambda step, total: None)
    assert Encoder(model.encoder).score("", "purple") > Encoder(model.encoder).score("", "yellow") + 20
    with pytest.raises(InvalidInputError, match="shrunk already"):
        train_scoring_model(data, str(model.path), recipe, tmp_path / "again", lambda step, total: None)


def test_a_stopped_run_resumes_to_the_same_weights(tiny_base, tmp_path):
    data = Labelled([Example(Case("purple"), 95), Example(Case("yellow"), 5)], [Pair(Case("red"), Case("blue"))])
    recipe, steps = Recipe(epochs=25), []

    def stop_at_45(step, total):
        if step == 45:
            raise KeyboardInterrupt

    def train(on_progress):
        return train_scoring_model(data, str(tiny_base), recipe, tmp_path / "model", on_progress).digest

    with pytest.raises(KeyboardInterrupt):
        train(stop_at_45)
    resumed = train(lambda step, total: steps.append(step))
    shutil.rmtree(tmp_path / "model")
    assert steps[0] == 41
    assert resumed == train(lambda step, total: None)


def test_calibration_reaches_the_recall_that_it_is_asked_for():
    chance = np.random.default_rng(0)
    labels = chance.uniform(0, 100, 2000)
    raw = 0.6 * labels + chance.normal(0, 8, 2000)
    scores = np.array(calibrate(raw, labels, recall=0.95).apply(raw))
    assert np.mean(scores[labels >= 75] >= 75) == pytest.approx(0.95, abs=0.01)
    assert (np.diff(scores[np.argsort(raw)]) >= 0).all()
    with pytest.raises(InvalidInputError, match="at least 10 emergencies"):
        calibrate([1, 2], [90, 10], recall=0.95)
