from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from inbox_triage.inbox.marks import Mark, MarkKind, fingerprint
from inbox_triage.inbox.records import Chart, Intake, Level, Message, Sender, Work
from inbox_triage.inbox.threads import open_threads, thread_key

NOW = datetime(2027, 1, 4, 15, tzinfo=UTC)
times = st.none() | st.integers(-1, 4).map(lambda hours: NOW - timedelta(hours=hours))
messages = st.builds(
    Message,
    id=st.sampled_from("abcd"),
    text=st.sampled_from(["cough", "rash"]),
    sent=times,
    edited=times,
    patient=st.sampled_from(["", "p1", "p2"]),
    chart=st.sampled_from([Chart(), Chart(age_years=3), Chart(age_years=80)]),
    sender=st.sampled_from([Sender.PATIENT, *Sender]),
    thread=st.sampled_from(["", "a", "t"]),
    handled=st.sampled_from([False, False, True]),
    staff_level=st.sampled_from([None, Level.EMERGENCY]),
)
work = st.lists(st.builds(Work, thread=st.sampled_from("at"), completed=times), max_size=2)
seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)


def said(id, hours, **fields):
    return Message(id, fields.pop("text", "cough"), NOW - timedelta(hours=hours), **{"thread": "t", **fields})


def waiting(*messages, work=(), marks=()):
    return [[m.id for m in t.open] for t in open_threads(Intake(list(messages), list(work)), NOW, marks).threads]


@seeded
@given(st.lists(messages, max_size=8), work)
def test_every_message_comes_back_once_and_no_thread_mixes_patients(given_messages, tasks):
    result = open_threads(Intake(given_messages, tasks), NOW)
    back = [m.id for t in result.threads for m in t.open] + [exclusion.id for exclusion in result.excluded]
    assert Counter(back) == Counter(message.id for message in given_messages)
    assert len({thread_key(thread) for thread in result.threads}) == len(result.threads)
    for thread in result.threads:
        assert len({message.patient for message in thread.messages if message.sender is Sender.PATIENT}) == 1


@seeded
@given(st.lists(messages, max_size=8), work, st.randoms())
def test_the_order_of_the_input_never_matters(given_messages, tasks, chance):
    shuffled = chance.sample(given_messages, len(given_messages))
    assert open_threads(Intake(shuffled, tasks[::-1]), NOW) == open_threads(Intake(given_messages, tasks), NOW)


def test_a_reply_closes_only_what_came_before_it():
    answer = said("r", 2, sender=Sender.STAFF)
    assert waiting(said("a", 3), answer, said("b", 2), said("c", 1)) == [["b", "c"]]
    assert waiting(said("a", 3, edited=NOW), answer) == [["a"]]
    assert waiting(replace(said("a", 3), sent=None), answer) == [["a"]]
    assert waiting(said("a", 3), replace(answer, sender=Sender.SYSTEM)) == [["a"]]


def test_a_reply_without_a_patient_closes_nothing_in_a_thread_of_two():
    answer = said("r", 1, sender=Sender.STAFF)
    assert waiting(said("a", 3, patient="p1"), answer) == []
    assert waiting(said("a", 3, patient="p1"), said("b", 3, patient="p2"), answer) == [["a"], ["b"]]


def test_an_open_task_keeps_the_patients_last_turn():
    talk = [said("a", 5), said("r1", 4, sender=Sender.STAFF), said("b", 3), said("r2", 2, sender=Sender.STAFF)]
    assert waiting(*talk, work=[Work("t")]) == [["b"]]


def test_a_handled_mark_closes_only_what_was_seen():
    first = said("a", 3)
    key = thread_key(open_threads(Intake([first]), NOW).threads[0])
    marks = [Mark(key, MarkKind.HANDLED, "nurse", NOW, frozenset({fingerprint(first)}))]
    assert waiting(first, marks=marks, work=[Work("t")]) == []
    assert waiting(first, said("late", 4), marks=marks) == [["late"]]
    assert waiting(replace(first, text="cough with blood"), marks=marks) == [["a"]]


def test_a_shared_id_loses_nothing():
    one = said("a", 3, thread="")
    assert waiting(one, one) == waiting(one, replace(one, handled=True)) == [["a"]]
    assert waiting(one, replace(one, text="rash")) == waiting(one, replace(one, patient="p2")) == [["a"], ["a"]]


def test_a_message_without_a_time_takes_the_oldest():
    result = open_threads(Intake([said("a", 9), Message("b", "rash")]), NOW)
    assert {thread.waiting_since for thread in result.threads} == {NOW - timedelta(hours=9)}
    assert [warning.code for warning in result.warnings] == ["MISSING_TIME"]
