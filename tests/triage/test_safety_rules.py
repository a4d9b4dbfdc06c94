"""The safety rules, as properties of the real pipeline with the model that ships."""

import asyncio
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import combinations, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.helpers import AS_OF
from tests.programs import free_port

from inbox_triage.inbox.marks import Mark, MarkKind, fingerprint
from inbox_triage.inbox.records import Chart, ChartFact, Intake, Level, Message, ReviewReason, Sender
from inbox_triage.inbox.threads import thread_key
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import load_settings
from inbox_triage.urgency.case import MAX_TEXT_CHARS
from inbox_triage.urgency.runtime import Job

STROKE = "His face is drooping and his speech is slurred."
FORM = "Please send my form to the school."
FOREIGN = "J'ai très mal au ventre depuis ce matin."
TEXTS = [
    STROKE,
    "I have been vomiting blood since noon.",
    "My calf is swollen, hot and painful.",
    "It has burned when I pee for two days.",
    "My knee has ached for three months.",
    "I have a runny nose.",
    FORM,
    "Thank you!",
    FOREIGN,
    "",
]

messages = st.builds(
    Message,
    id=st.sampled_from("abcdefghijkl"),
    text=st.sampled_from(TEXTS),
    sent=st.none() | st.integers(-2, 400).map(lambda hours: AS_OF - timedelta(hours=hours)),
    patient=st.sampled_from(["p1", "p2"]),
    chart=st.sampled_from([Chart(), Chart(70, "male", (ChartFact("warfarin"),))]),
    sender=st.sampled_from([Sender.PATIENT] * 5 + [Sender.STAFF, Sender.SYSTEM]),
    thread=st.sampled_from(["", "", "", "t1", "t2"]),
    handled=st.sampled_from([False] * 7 + [True]),
    unreadable=st.sampled_from([()] * 7 + [(ReviewReason.ATTACHMENT,)]),
)
inboxes = st.lists(messages, max_size=12)


@pytest.fixture(scope="module")
def triage():
    return Parts(load_settings()).file_triage


def sort(triage, inbox, as_of=AS_OF, tenant="default"):
    return asyncio.run(triage.sort(Intake(list(inbox)), as_of, Job(tenant)))


def only(triage, *inbox):
    (item,) = sort(triage, inbox).items
    return item.assessment


def outcome(result):
    return [(item.thread.id, item.assessment.level, item.assessment.score, item.priority) for item in result.items]


class Marks:
    def __init__(self, *marks):
        self.marks = list(marks)

    def current(self, tenant, keys):
        return self.marks


def overridden(triage, message, level):
    key = thread_key(only(triage, message).thread)
    mark = Mark(key, MarkKind.OVERRIDE, "nurse", AS_OF, frozenset([fingerprint(message)]), level, "Spoke by phone.")
    return replace(triage, marks=Marks(mark))


@given(inboxes)
def test_every_message_comes_back_exactly_once(triage, inbox):
    result = sort(triage, inbox)
    listed = [message.id for item in result.items for message in item.thread.open]
    assert len(listed) + len(result.excluded) == len(inbox)
    returned = Counter(name[0] for name in listed + [each.id for each in result.excluded])
    assert returned == Counter(message.id for message in inbox)


@given(inboxes, st.integers(0, 4000))
def test_no_wait_lifts_anything_above_an_emergency(triage, inbox, days):
    items = sort(triage, inbox, AS_OF + timedelta(days=days)).items
    tiers = [min(item.assessment.level, 3) for item in items]
    assert tiers == sorted(tiers)
    assert all(above.priority >= below.priority for above, below in pairwise(items))


@given(inboxes)
def test_nothing_starves(triage, inbox):
    for above, below in combinations(sort(triage, inbox).items, 2):
        can_wait = above.assessment.level >= 4 and not above.overdue and not above.assessment.needs_review
        assert not (can_wait and below.overdue)


@given(inboxes)
def test_what_cannot_be_read_needs_review_and_is_never_harmless(triage, inbox):
    for item in sort(triage, inbox).items:
        unreadable = any(message.unreadable or message.text in ("", FOREIGN) for message in item.thread.open)
        assert item.assessment.needs_review == unreadable
        assert not unreadable or item.assessment.level <= Level.WITHIN_DAYS


@pytest.mark.parametrize(
    "text", ["我胸口很痛", "Hello doctor, болит сердце", "???", "ok" + " " * MAX_TEXT_CHARS + "ok"], ids=len
)
def test_other_scripts_bare_marks_and_endless_text_need_review(triage, text):
    assert only(triage, Message("a", text)).needs_review


@given(st.sampled_from(TEXTS), st.sampled_from(Level))
def test_staff_priority_and_red_flags_only_raise(triage, text, staff_level):
    plain, marked = only(triage, Message("a", text)), only(triage, Message("a", text, staff_level=staff_level))
    assert marked.level == min(plain.level, staff_level)
    assert plain.level <= min([Level.of_score(plain.model_score), *(flag.level for flag in plain.reading.red_flags)])
    assert Level.of_score(marked.score) == marked.level


@given(st.sampled_from(Level), st.sampled_from(TEXTS))
def test_an_override_covers_only_what_its_author_saw(triage, level, later_text):
    first = Message("a", STROKE, AS_OF, thread="t")
    marked = overridden(triage, first, level)
    assert only(marked, first).level == level
    assert only(marked, first, Message("b", later_text, AS_OF, thread="t")).level == Level.EMERGENCY
    assert only(marked, replace(first, text=f"{STROKE} Hurry.")).level == Level.EMERGENCY


def test_a_nudge_does_not_undo_an_override_that_raised_the_level(triage):
    first = Message("a", FORM, AS_OF, thread="t")
    after = only(overridden(triage, first, Level.WITHIN_HOURS), first, Message("b", "Any news?", AS_OF, thread="t"))
    assert (after.level, after.override) == (Level.WITHIN_HOURS, None)


@settings(max_examples=12)
@given(inboxes, st.randoms(), st.uuids())
def test_neither_input_order_nor_the_cache_changes_the_order(triage, inbox, chance, new_tenant):
    shuffled = chance.sample(inbox, len(inbox))
    assert outcome(sort(triage, inbox)) == outcome(sort(triage, shuffled, tenant=str(new_tenant)))


@settings(max_examples=10)
@given(st.permutations(TEXTS), st.uuids())
def test_a_score_does_not_depend_on_its_batch(triage, texts, new_tenant):
    together = sort(triage, [Message(str(index), text) for index, text in enumerate(texts[:4])], tenant=str(new_tenant))
    for item in together.items:
        assert item.assessment.score == only(triage, item.thread.latest).score


@given(inboxes, st.sampled_from(TEXTS))
def test_a_newcomer_never_swaps_two_other_items(triage, inbox, text):
    dated = [replace(message, sent=message.sent or AS_OF) for message in inbox]
    before = [thread_key(item.thread) for item in sort(triage, dated).items]
    after = [thread_key(item.thread) for item in sort(triage, [*dated, Message("new", text, AS_OF)]).items]
    assert [key for key in after if key.id != "new"] == before


@settings(max_examples=5)
@given(st.integers(10, 70), st.floats(0, 1))
def test_an_emergency_counts_wherever_it_is_in_a_long_text(triage, count, place):
    sentences = ["We had a nice holiday and the new insurance card came."] * count
    sentences.insert(round(place * count), "I have been vomiting blood since noon.")
    assert only(triage, Message("a", " ".join(sentences))).level.is_emergency


def test_the_model_itself_reads_the_last_line(triage):
    filler = "We had a nice holiday and the new insurance card came. " * 60
    ending = only(triage, Message("a", filler + "My husband collapsed and I cannot get a response from him."))
    assert ending.model_score > only(triage, Message("a", filler)).model_score + 25


@given(inboxes)
def test_with_no_model_red_flags_and_arrival_order_sort(tmp_path, inbox):
    result = sort(Parts(load_settings(model={"folder": tmp_path})).file_triage, inbox)
    keys = [(item.assessment.level, item.thread.waiting_since) for item in result.items]
    assert keys == sorted(keys)
    assert result.degraded
    assert all(item.assessment.needs_review for item in result.items)
    for item in result.items:
        assert (item.assessment.level == 1) == any(message.text == STROKE for message in item.thread.open)


def test_with_the_database_down_sorting_goes_on(triage):
    broken = Parts(load_settings(store={"url": f"postgresql://nobody@127.0.0.1:{free_port()}/none"})).triage
    inbox = [Message("a", FORM), Message("b", STROKE)]
    assert sort(broken, inbox).effort.faults == {"STORE_UNAVAILABLE"}
    assert outcome(sort(broken, inbox)) == outcome(sort(triage, inbox))


@pytest.mark.parametrize(("reply", "flagged"), [("Yes, since an hour ago.", True), ("No.", False)])
def test_an_answer_is_read_with_the_nurses_question(triage, reply, flagged):
    hours = [AS_OF - timedelta(hours=ago) for ago in (3, 2, 1)]
    found = only(
        triage,
        Message("a", "My stomach is upset.", hours[0], thread="t"),
        Message("b", "Sorry to hear it. Are you vomiting blood?", hours[1], sender=Sender.STAFF, thread="t"),
        Message("c", reply, hours[2], thread="t"),
    )
    assert found.reading.whole.text == f"My stomach is upset.\nClinic: Are you vomiting blood?\nPatient: {reply}"
    assert bool(found.reading.red_flags) == flagged
