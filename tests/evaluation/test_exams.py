import json
from importlib.util import find_spec

import numpy as np
import pytest
from tests.programs import missing
from tests.urgency.pair.helpers import SimulatedModel, tiny_model

from inbox_triage.evaluation.exams_files import read_exams
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.urgency.pair import opening


@pytest.fixture
def folder(tmp_path):
    options = dict(zip("ABCD", ("rest", "ice", "heat", "surgery"), strict=True))
    for name, keys in (("medqa_test.jsonl", "AABC"), ("medmcqa_dev.jsonl", ["B", "D", None])):
        rows = [{"question": f"case {n}", "options": options, "answer_idx": key} for n, key in enumerate(keys)]
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    articles = {n: {"QUESTION": f"case {n}", "CONTEXTS": ["A trial."], "LONG_ANSWER": "leak"} for n in "0123"}
    (tmp_path / "pubmedqa_ori_pqal.json").write_text(json.dumps(articles))
    (tmp_path / "pubmedqa_test_ground_truth.json").write_text(json.dumps({"0": "yes", "1": "no", "2": "no"}))
    return tmp_path


@pytest.fixture
def run_exams():
    if not find_spec("lm_eval"):
        missing("the exams extra")
    from inbox_triage.evaluation.exams import run_exams

    return run_exams


def test_known_answers_get_their_marks_beside_the_majority(folder, run_exams, monkeypatch):
    class NthChoice(SimulatedModel):
        async def read(self, prompts, answers):
            return (await super().read(prompts, answers))[:, : len(answers)]

    model = NthChoice(lambda number: np.eye(4)[number])
    monkeypatch.setattr(opening, "_open_model", lambda *_: model)
    rows = run_exams("http://simulated", folder, None)
    assert [(row["exam"], row["questions"], row["accuracy"], row["majority baseline"]) for row in rows] == [
        ("MedQA", 4, 0.25, 0.5),
        ("MedMCQA", 2, 0, 0.5),
        ("PubMedQA", 3, 0.667, 0.667),
    ]
    assert not any("leak" in prompt.question for prompt in model.prompts)


def test_a_local_model_sits_a_sample_of_each_exam(folder, run_exams):
    rows = run_exams(tiny_model(), folder, 2)
    assert [row["questions"] for row in rows] == [2, 2, 2]
    assert all(row["accuracy"] in (0, 0.5, 1) for row in rows)


@pytest.mark.parametrize(("question", "letters"), [("?", "A"), (None, "ABCD")])
def test_a_flawed_or_empty_folder_names_the_cause(folder, question, letters):
    row = {"question": question, "options": dict.fromkeys(letters, "x"), "answer_idx": "A"}
    (folder / "medqa_test.jsonl").write_text(json.dumps(row))
    with pytest.raises(InvalidInputError, match=r"medqa_test\.jsonl: line 1"):
        read_exams(folder)
    with pytest.raises(InvalidInputError, match="not a folder with questions"):
        read_exams(folder / "absent")
