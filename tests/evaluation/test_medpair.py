import json

import pytest
from tests.attribution.helpers import Clinic

from inbox_triage.evaluation.medpair import medpair_report
from inbox_triage.inbox.errors import InvalidInputError

CASE = {
    "sentences": [
        "A man came in.",
        "His leg is swollen.",
        "He has worked at the harbour for many years.",
        "He is tall.",
    ],
    "relevant_sentence_numbers": [2],
    "question_options": "What next?\nA: Scan\nB: Wait",
    "answer": "A",
}


async def report(tmp_path, text, answer_model=None, limit=None):
    (tmp_path / "file").write_text(text)
    return await medpair_report(tmp_path / "file", Clinic().scorer, answer_model, limit, lambda done, total: None)


async def test_the_model_stands_beside_the_baselines(tmp_path):
    cases = [CASE, {**CASE, "relevant_sentence_numbers": [1, 3]}]
    rows = await report(tmp_path, "\n".join(map(json.dumps, cases)))
    found = {row["sentences"]: row for row in rows if row["model"] == "urgency model"}
    shares = {name: row["concordance"].partition(" ")[0] for name, row in found.items()}
    assert (shares["random"], shares["first k"], shares["longest k"]) == ("37.5%", "25.0%", "25.0%")
    assert shares["its own top k"] == "75.0%"
    assert found["its own top k"]["spurious rate"] == "0.0% (0 of 2)"
    assert found["people's k"]["spurious rate"] == "50.0% (1 of 2)"


async def test_a_limit_leaves_the_first_baselines_on_the_whole_file(tmp_path):
    rows = await report(tmp_path, f"{json.dumps(CASE)}\n" * 3, limit=1)
    assert [row["cases"] for row in rows] == [3] * 3 + [1] * 5


async def test_a_language_model_is_examined_too(tmp_path):
    pytest.importorskip("transformers")
    from tests.urgency.pair.helpers import tiny_model

    folder = str(tiny_model())
    lines = [json.dumps({**CASE, "answer": answer}) for answer in "AB"]
    rows = [row for row in await report(tmp_path, "\n".join(lines), folder) if row["model"] == folder]
    assert len(rows) == 5
    assert all(row["spurious rate"].endswith("of 1)") for row in rows)


async def test_the_spurious_rate_of_recorded_answers(tmp_path):
    lines = ["Round 1 Letter;Round 2 Letter;Ground Truth", "A;A;A", "b;C;B", "C;A;A", "<answer>Option (D)</answer>;A;D"]
    rows = await report(tmp_path, "\n".join(lines))
    assert [row["spurious rate"] for row in rows] == ["50.0% (1 of 2)", "66.7% (2 of 3)"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (json.dumps({**CASE, "relevant_sentence_numbers": [0]}), "count from 1"),
        (json.dumps({**CASE, "sentences": "One."}), "Line 1"),
        (json.dumps({**CASE, "relevant_sentence_numbers": []}), "no labelled case"),
        ("id,text\n1,hello", "A MedPAIR file has"),
    ],
)
async def test_a_flawed_file_is_refused_with_its_cause(tmp_path, text, problem):
    with pytest.raises(InvalidInputError, match=problem):
        await report(tmp_path, text)
