from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from inbox_triage.inbox.errors import InvalidInputError, TooLargeError
from inbox_triage.inbox.markup import plain_text
from inbox_triage.inbox.plain import read_plain_file
from inbox_triage.inbox.records import ChartFact, Sender
from inbox_triage.inbox.threads import open_threads
from inbox_triage.inbox.times import parse_time


def read(text):
    return read_plain_file(text.encode(), zone=UTC)


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeffID;Sent Time;Text\r\n1;25.12.2026 09:30;Dizzy, weak\r\n;;\r\n",
        "Messages\nExported today\n\nMessage ID\tSent\tBody\n1\t12/25/2026 9:30 AM\tDizzy, weak\n",
        'sep=,\nid, date, time, text\n1, 2026-12-25, 09:30, "Dizzy, weak" \nid, date, time, text\n',
        '\n{"id": 1, "sentTime": "Dec 25, 2026 4:30am EST", "text": "Dizzy, weak"}\n\n',
        '[{"id": 1.0, "sent_time": 1798191000, "text": "<p>Dizzy, weak</p>"}]',
        '{"messages": [{"id": "1", "sent_time": "2026-12-25T10:30+01:00", "text": "Dizzy, weak"}]}',
    ],
)
def test_files_as_people_save_them(saved):
    assert read(saved) == read('id,sent_time,text\n1,2026-12-25T09:30:00Z,"Dizzy, weak"\n')


@pytest.mark.parametrize(
    "saved",
    [
        'id,text,handled\n1,"chest pain\n2,refill,no\n',
        "id,text,handled\n1,chest pain,yes,since noon\n2,refill,no\n",
        '{"text": "chest pain\n{"text": "refill"}\n',
        '{"text": "refill"}\n{"txet": "chest pain"}\n',
    ],
)
def test_a_bad_row_is_kept_for_review_and_spoils_no_other(saved):
    intake = read(saved)
    (bad,) = [message for message in intake.messages if message.unreadable]
    assert "chest pain" in bad.text
    assert not bad.handled
    assert [message.text for message in intake.messages if message is not bad] == ["refill"]
    assert [warning.code for warning in intake.warnings] == ["BAD_ROW"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b" \n", "EMPTY_INPUT"),
        (b"id,words\n1,hello", "MISSING_COLUMN"),
        (b"text,Text\na,b", "REPEATED_COLUMN"),
        (b"text\nfi\xe8vre", "NOT_UTF8"),
        (b'[\n{"text": "a"},\n{"text": "b"}\n', "INVALID_JSON"),
    ],
)
def test_unusable_files_name_the_cause(data, reason):
    with pytest.raises(InvalidInputError) as refusal:
        read_plain_file(data, zone=UTC)
    assert refusal.value.reason == reason


def test_a_message_is_never_mistaken_for_the_header():
    assert [m.text for m in read("Message\nFainted\nPain in head, body, legs").messages] == [
        "Fainted",
        "Pain in head, body, legs",
    ]
    with pytest.raises(InvalidInputError, match="header"):
        read("Fainted\nPain in head, body, legs")


def test_an_ambiguous_date_is_named_unless_its_column_settles_it():
    assert [warning.code for warning in read("text,sent\na,01/02/2027").warnings] == ["AMBIGUOUS_TIME"]
    assert read("text,sent\na,01/02/2027\nb,25/01/2027").messages[0].sent.month == 2


@pytest.mark.parametrize("text", ["10:30", "January 4", "2027", "soon", "0001-01-01", "4 Jan 2027 9:00 XYZ", "9" * 30])
def test_what_is_not_a_whole_time_is_refused(text):
    with pytest.raises(InvalidInputError):
        parse_time(text, UTC)


@pytest.mark.parametrize("text", ["2027-01-04 09:00", "46391.375", "Mon Jan 04 2027 16:00:00 GMT+0100 (Paris)"])
def test_times_in_a_zone(text):
    assert parse_time(text, ZoneInfo("America/Chicago")) == datetime(2027, 1, 4, 15, tzinfo=UTC)


def test_a_reply_on_the_same_day_does_not_close_a_message_with_a_bare_date():
    intake = read("text,sent,thread,sender\ncough,2027-01-03,t,\nRest,2027-01-03 09:00,t,staff")
    assert len(open_threads(intake, datetime(2027, 1, 4, tzinfo=UTC)).threads) == 1


def test_unknown_values_keep_the_message_open():
    intake = read("text,sender,handled,age\ncough,someone,maybe,old")
    assert (intake.messages[0].sender, intake.messages[0].handled, len(intake.warnings)) == (Sender.PATIENT, False, 3)


def test_made_up_ids_follow_content_and_not_position():
    one, other = read("text\na\nb\na").messages, read("text\nb\na\na").messages
    assert {(m.id, m.text) for m in one} == {(m.id, m.text) for m in other}
    assert len({message.id for message in one}) == 3


def test_a_chart_loses_its_social_history():
    chart = read("text,age,sex,chart\nfever,6 weeks,M,preterm; unemployed").messages[0].chart
    assert (round(chart.age_years * 52), chart.sex, chart.facts) == (6, "male", (ChartFact("preterm"),))


def test_a_chart_written_into_the_text():
    ehr = (
        "###Demographics###\nAge: Between 60 - 65\nGender: Female\n"
        "###Full Active Problem List###:\nGout - Homelessness\n"
        "###Recent Encounters (Max 10)###\nDiagnoses (Past Year): Fall\nDiagnoses (Older): Rash\n"
        "###Medications (Outpatient)###\nActive:\n-WARFARIN 5 MG TABLET"
    )
    (message,) = read(f'text\n"### EHR: {ehr}\n\n### Patient Message: I fell."').messages
    assert (message.text, message.chart.age_years, message.chart.sex) == ("I fell.", 62.5, "female")
    assert [fact.text for fact in message.chart.facts] == ["warfarin 5 mg", "gout", "past year: fall"]


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ("pain for <a week and sugar >400", "pain for <a week and sugar >400"),
        ("<p>pain for <a week and sugar >400</p>", "pain for <a week and sugar >400"),
        ("BP &lt;90 &amp; faint, R&D", "BP <90 & faint, R&D"),
        ("<html><style>p {}</style><script/><td>weak</td><td>cold</td></html>", "weak cold"),
        ("<p>hello</p><style>cannot breathe", "hello\ncannot breathe"),
        ("<p>hello</p><!-- cannot breathe", "hello\n<!-- cannot breathe"),
    ],
)
def test_only_real_tags_are_stripped(written, words):
    assert plain_text(written) == words


def test_an_array_on_one_line_has_the_same_limit_as_lines():
    with pytest.raises(TooLargeError, match="200,000"):
        read_plain_file(b"[" + b'{"text":"a"},' * 200_000 + b'{"text":"a"}]', zone=UTC)
