import json
from datetime import UTC, datetime

import numpy as np
import pytest
from tests.urgency.pair.helpers import SimulatedModel, tiny_model
from typer.testing import CliRunner

from inbox_triage.cli.pair import app
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.training.pair_labelling import read_exchanges
from inbox_triage.triage.intake import ReadOptions
from inbox_triage.urgency.labelled import read_labelled
from inbox_triage.urgency.pair import opening

THREADS = """thread,sender,text
a,patient,My ankle is swollen
a,system,We got your message
a,patient,Now it is blue
a,nurse,Come in today
a,patient,Thanks
b,staff,Your results are in
b,patient,What do they mean?
"""


def exchanges(text):
    return [(e.case.text, e.reply) for e in read_exchanges([text.encode()], datetime.now(UTC), ReadOptions())]


def test_a_run_of_patient_messages_goes_with_the_reply_after_it():
    assert exchanges(THREADS) == [("My ankle is swollen\nNow it is blue", "Come in today")]


def test_a_reply_column_may_have_other_names_and_gaps():
    assert exchanges("Message;Clinician Reply\nFever;Rest\nCough;\n") == [("Fever", "Rest")]


def test_a_file_with_no_replies_says_what_it_needs():
    with pytest.raises(InvalidInputError, match="`reply` column"):
        exchanges("text\nFever\n")


def run(tmp_path, rows, comparator):
    (tmp_path / "in.csv").write_text("text,reply,age,chart\n" + rows)
    return CliRunner().invoke(app, [f"{tmp_path}/in.csv", "--out", f"{tmp_path}/out.jsonl", "--comparator", comparator])


def test_only_levels_on_which_both_passes_agree_are_kept(tmp_path, monkeypatch):
    # The passes show the two texts in opposite orders, and this model answers with the first number that it reads.
    model = SimulatedModel(lambda first, _: np.eye(6)[first - 1] if first else np.full(6, np.nan))
    monkeypatch.setattr(opening, "_open_model", lambda *_: model)
    rows = f"case 2,case 2,70,warfarin\ncase 3,case 5,,\ncase 0,case 1,,\ncase 4,case 4 {'x' * 20_000},,\n"
    result = run(tmp_path, rows, "simulated")
    assert "1 of 4" in result.output and "1 where the passes disagreed, 1 with no level, 1 too long" in result.output
    (example,) = read_labelled(tmp_path / "out.jsonl").examples
    assert (example.case.text, example.case.chart_text, example.level) == ("case 2", "age 70; warfarin", 2)
    assert json.loads((tmp_path / "out.jsonl").read_text())["labels"] == "model-labelled"
    assert (tmp_path / "out.jsonl").stat().st_mode & 0o077 == 0


def test_a_failure_leaves_no_file_and_an_earlier_file_is_never_overwritten(tmp_path):
    assert run(tmp_path, "fever,rest,,\n", str(tmp_path / "absent")).exception.reason == "NO_PAIR_MODEL"
    assert "of 1 messages" in run(tmp_path, "fever,rest,,\n", tiny_model()).output
    assert run(tmp_path, "fever,rest,,\n", tiny_model()).exception.reason == "UNWRITABLE"
