import json

import pytest

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.urgency.labelled import read_labelled


def read(tmp_path, text):
    (tmp_path / "labels").write_text(text)
    return read_labelled(tmp_path / "labels")


def test_a_spreadsheet_of_levels(tmp_path):
    data = read(tmp_path, "Our messages\n\nMessage;Level;Chart\nHelp;1;warfarin\n;;\nThanks;6;\n")
    assert [(e.case.text, e.level, e.emergency) for e in data.examples] == [("Help", 1, True), ("Thanks", 6, False)]
    assert data.examples[0].case.chart_text == "warfarin"


def test_the_two_passes_of_the_corpus_are_averaged(tmp_path):
    (example,) = read(tmp_path, '{"text": "A cut", "score": 80, "blind_score": 60}').examples
    assert (example.score, example.level) == (70, 3)


def test_the_published_pair_columns(tmp_path):
    chosen = "### EHR: asthma\n\n### Patient Message: Wheezing"
    row = {"chosen": chosen, "rejected": "Thanks", "chosen_level": 2, "rejected_level": 6}
    (pair,) = read(tmp_path, json.dumps(row)).pairs
    assert (pair.more.text, pair.more.chart_text, pair.more_level, pair.less_level) == ("Wheezing", "asthma", 2, 6)


@pytest.mark.parametrize(
    ("text", "cause"), [("text,level\nHi,1\nHi,9\n", "line 3: level must be"), ("text,id\nHi,1\n", "needs a `level`")]
)
def test_a_flawed_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read(tmp_path, text)
