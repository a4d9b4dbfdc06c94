from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

import pytest

from inbox_triage.inbox.errors import ConflictError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.store.database import Database
from inbox_triage.store.marks import Correction, MarkStore

NOW = datetime.fromisoformat("2026-03-02T09:00-05:00")
LATER = NOW + timedelta(minutes=5)
KEY = ThreadKey("ehr", "patient-1", "thread-1")
CLAIM = Mark(KEY, MarkKind.CLAIM, "nurse-a", NOW)
OVERRIDE = Mark(KEY, MarkKind.OVERRIDE, "nurse-a", NOW, frozenset({"f1", "f2"}), Level.WITHIN_HOURS, "known patient")


@pytest.fixture
def marks(store_settings):
    db = Database(store_settings)
    yield MarkStore(db)
    db.close()


def test_a_mark_comes_back_only_for_its_own_tenant_source_and_patient(marks):
    marks.add("clinic", OVERRIDE)
    others = [ThreadKey("ehr", f"patient-{n}", "thread-1") for n in range(2, 12_000)]
    assert marks.current("clinic", [*others, KEY]) == [OVERRIDE]
    assert marks.current("other", [KEY]) == []
    assert marks.current("clinic", [ThreadKey("ehrp", "atient-1", "thread-1"), KEY._replace(source="")]) == []


def test_handled_marks_add_up_and_their_removal_is_remembered(marks):
    first = Mark(KEY, MarkKind.HANDLED, "nurse-a", NOW, frozenset({"f1"}))
    second = replace(first, at=LATER, seen=frozenset({"f2"}))
    marks.add("clinic", first)
    marks.add("clinic", second)
    assert marks.current("clinic", [KEY]) == [first, second]
    assert marks.remove("clinic", KEY, MarkKind.HANDLED, "nurse-b", LATER)
    assert marks.current("clinic", [KEY]) == [first]
    assert marks.remove("clinic", KEY, MarkKind.HANDLED, "nurse-b", LATER)
    assert not marks.remove("clinic", KEY, MarkKind.HANDLED, "nurse-c", LATER)
    assert marks.current("clinic", [KEY]) == []
    assert marks.history("clinic", KEY) == [(first, "nurse-b", LATER), (second, "nurse-b", LATER)]


def test_only_the_latest_override_counts_and_teaches(marks):
    marks.add("clinic", OVERRIDE, text="dizzy\0", model_level=Level.ROUTINE)
    second = replace(OVERRIDE, at=LATER, level=Level.EMERGENCY)
    marks.add("clinic", second, text="dizzy", chart_facts=["warfarin"], model_level=Level.ROUTINE)
    assert marks.current("clinic", [KEY]) == [second]
    assert marks.corrections("clinic") == [Correction("dizzy", ("warfarin",), Level.ROUTINE, Level.EMERGENCY)]


def test_of_nurses_who_claim_at_once_exactly_one_holds_the_thread(marks):
    def tries(nurse):
        try:
            marks.claim("clinic", replace(CLAIM, author=nurse))
        except ConflictError:
            return None
        return nurse

    with ThreadPoolExecutor(6) as pool:
        winners = [nurse for nurse in pool.map(tries, "abcdef") if nurse]
    assert len(winners) == 1
    assert [mark.author for mark in marks.current("clinic", [KEY], NOW)] == winners


def test_a_claim_can_be_renewed_and_lapses(marks):
    marks.claim("clinic", CLAIM)
    marks.claim("clinic", replace(CLAIM, at=LATER))
    with pytest.raises(ConflictError):
        marks.claim("clinic", replace(CLAIM, author="nurse-b", at=NOW + timedelta(hours=4)))
    taken_over = replace(CLAIM, author="nurse-b", at=LATER + timedelta(hours=4))
    assert marks.current("clinic", [KEY], taken_over.at) == []
    marks.claim("clinic", taken_over)
    assert marks.current("clinic", [KEY], taken_over.at) == [taken_over]
