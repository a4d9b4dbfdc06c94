import json

import numpy as np
import pytest
from tests.helpers import run
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast, set_seed

from inbox_triage.evaluation import metrics
from inbox_triage.evaluation.baselines import zero_shot
from inbox_triage.evaluation.fairness import make_swaps
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.labelled import Example
from inbox_triage.urgency.model import ModelFolder


def test_pair_accuracy_counts_a_tie_as_a_half():
    truth = np.array([3, 2, 1, 0])
    found = metrics.pair_accuracy(np.array([9.0, 5.0, 5.0, 7.0]), truth[:, None] > truth)
    assert (found.value, found.cases) == (pytest.approx(3.5 / 6), 6)


def test_t_ndcg_is_the_order_minus_its_reverse():
    gains, second = np.array([2.0, 1.0, 0.0]), 1 / np.log2(3)
    assert metrics.t_ndcg(gains, 2) == pytest.approx(1 - second / (2 + second))
    assert metrics.t_ndcg(gains[::-1], 2) == -metrics.t_ndcg(gains, 2)


def test_a_ranker_that_ties_everything_scores_chance():
    assert metrics.inbox_t_ndcg(np.zeros(60), np.repeat(np.arange(6.0), 10), 10).value == pytest.approx(0, abs=0.05)


def test_a_perfect_record_still_has_an_interval():
    assert metrics.share([True] * 12).lower == pytest.approx(0.758, abs=0.001)


def test_alarms_at_the_base_rate():
    assert metrics.at_base_rate(1.0, 0.1) == pytest.approx((0.1315, 0.035 / 0.1315))


def test_calibration_error_is_the_gap_between_confidence_and_accuracy():
    error, bins = metrics.calibration(np.log(4) * np.array([1, 1, 1, -1.0]))
    assert (error, len(bins)) == (pytest.approx(0.05), 1)


def test_sex_is_swapped_only_where_it_is_no_medical_fact():
    examples = [Example(Case(text), 0) for text in ("34M. He hurt his toe.", "She is pregnant.")]
    swapped = [(swap.group, swap.after.text) for swap in make_swaps(examples) if swap.kind == "sex"]
    assert swapped == [("female", "34F. She hurt her toe.")]


def test_the_zero_shot_baseline_runs_an_entailment_model(tmp_path):
    labels = dict(enumerate(["contradiction", "neutral", "entailment"]))
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    ids = {name: index for index, name in labels.items()}
    config = BertConfig(**sizes, id2label=labels, label2id=ids, initializer_range=0.3)
    set_seed(0)
    BertForSequenceClassification(config).save_pretrained(tmp_path)
    tokenizer = str(ModelFolder().encoder / "tokenizer.json")
    PreTrainedTokenizerFast(tokenizer_file=tokenizer, pad_token="[PAD]").save_pretrained(tmp_path)
    first, second = zero_shot(str(tmp_path))([Case("Help"), Case("Thank you")])
    assert 0 < first < 1
    assert abs(first - second) > 0.001


def test_evaluate_reports_messages_and_pairs(tmp_path):
    stroke, form = "Her speech is slurred.", "Please post the signed school form to our new address."
    (tmp_path / "<levels>.csv").write_text(f"text,level\n{stroke},1\nMy knee has ached for months.,4\n{form},6\n")
    (tmp_path / "pairs.jsonl").write_text(json.dumps({"chosen": stroke, "rejected": form}))
    done = run("evaluate", tmp_path, "--report", tmp_path / "report.html", "--format", "json")
    levelled, pairs = json.loads(done.stdout)["files"]
    assert levelled["order"]["inbox-triage"]["pair accuracy"]["value"] == 1
    assert levelled["emergencies"]["emergency recall"]["value"] == 1
    assert pairs["order"]["length"]["pair accuracy"]["value"] == 0
    assert {"language", "name", "race", "tone", "sex"} < {row["kind"] for row in json.loads(done.stdout)["fairness"]}
    report = (tmp_path / "report.html").read_text()
    assert report.count("data:image/png") == 2
    assert "<levels>" not in report
    assert stroke not in report
