from datetime import UTC, datetime

import pytest

from inbox_triage.arena.records import BattleKind, Outcome
from inbox_triage.arena.selection import Selection, rank_file
from inbox_triage.arena.vote_file import read_votes
from inbox_triage.inbox.errors import InvalidInputError


def test_bad_rows_are_reported_by_line_and_never_become_ties():
    file = read_votes(
        b"left,right,winner,npi,years\na,b,LEFT\na,b,maybe\na,b,\na,a,tie\n,b,tie\na,b,tie,1234567890\n"
        b"a,b,tie,,many\na\x1b[2J,b,tie\na,b,tie (bothbad),1234567893,12\n"
    )
    assert [(line, vote.outcome) for line, vote in file.votes] == [(2, Outcome.LEFT), (10, Outcome.NEITHER)]
    assert [(problem.position, problem.reason) for problem in file.problems] == [
        (3, "UNKNOWN_OUTCOME"),
        (4, "UNKNOWN_OUTCOME"),
        (5, "SAME_MODEL"),
        (6, "MISSING_MODEL"),
        (7, "INVALID_NPI"),
        (8, "INVALID_YEARS"),
        (9, "INVALID_NAME"),
    ]


def test_json_lines_and_a_spreadsheets_csv_give_the_same_vote():
    json = b'{"model_a": "x", "model_b": "y", "winner": "model_b", "voter": 17.0, "time": "2026-03-25T00:00:00Z"}\n'
    csv = "\ufeffVotes\r\n\r\nLeft;Right;Winner;Voter;Date\r\nx;y;B;17;25/03/2026\r\n".encode()
    assert read_votes(json).votes[0][1] == read_votes(csv).votes[0][1]


def test_a_file_is_filtered_like_the_store_and_counts_a_voter_once_a_battle():
    data = (
        b"left,right,winner,voter,battle,specialty,time,kind\n"
        b"a,b,left,v,1,Cardiology,2026-01-01\na,b,left,v,1,Cardiology,2026-01-01\n"
        b"a,b,left,w,1,Family Medicine,2026-02-01\na,b,left,w,2,family medicine\nx,y,left,w,3,,,inboxes\n"
    )
    february = datetime(2026, 2, 1, tzinfo=UTC)
    selections = [
        {},
        {"specialty": "FAMILY medicine"},
        {"since": february},
        {"before": february},
        {"kind": BattleKind.INBOXES},
    ]
    assert [rank_file(data, Selection(**selection))[0].votes for selection in selections] == [3, 2, 1, 1, 1]
    assert [problem.position for problem in rank_file(data, Selection())[1]] == [3]


def test_a_file_with_no_usable_vote_is_an_error():
    with pytest.raises(InvalidInputError, match="Line 2: The outcome"):
        rank_file(b"left,right,winner\na,b,1\n", Selection())
