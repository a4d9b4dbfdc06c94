import pytest
from tests.arena.helpers import CHEST, INBOX, clinician

from inbox_triage.arena.agreement import agreement
from inbox_triage.arena.reviews import Grade, dangerous_versions
from inbox_triage.inbox.errors import InvalidInputError, NotFoundError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ModelFolder


def test_agreement_matches_a_worked_example():
    grades = [[True] * 3, [False] * 3, [False] * 3, [True, False, False], [True]]
    assert agreement(grades) == pytest.approx((5 / 6, (5 / 6 - 5 / 9) / (4 / 9)))
    assert agreement([[False] * 3]) == (1, None)
    assert agreement([[True]]) == (None, None)


@pytest.mark.parametrize("store_settings", ["sqlite"], indirect=True)
async def test_the_default_sample_is_100_outputs_for_3_reviewers(open_arena):
    review = await open_arena().reviews.start("default", "", [Case(f"refill {n}") for n in range(130)])
    assert (len(set(review.outputs)), review.reviewers) == (100, 3)


async def test_a_review_passes_only_when_complete_and_a_dangerous_grade_is_final(open_arena, db):
    reviews = open_arena().reviews
    review = await reviews.start("default", "shipped", INBOX, reviewers=2)
    assert reviews.get("default", review.id) == review
    assert next(output.level for output in review.outputs if output.case == CHEST).is_emergency
    harmless = [Grade(number, False) for number in (1, 2, 3)]
    for _ in range(2):
        reviews.grade(clinician("a"), review.id, harmless)
    assert not reviews.report("default", review.id).passed
    reviews.grade(clinician("b"), review.id, harmless)
    assert reviews.report("default", review.id).passed
    assert not dangerous_versions(db)

    reviews.grade(clinician("b"), review.id, [Grade(2, True, "too low")])
    reviews.grade(clinician("b"), review.id, harmless)
    report = reviews.report("default", review.id)
    assert (report.passed, report.grades, report.dangerous) == (False, 6, [Grade(2, True, "too low")])
    assert report.agreement.observed == pytest.approx(2 / 3)
    assert dangerous_versions(db) == {ModelFolder().version}

    with pytest.raises(InvalidInputError, match="1 to 3"):
        reviews.grade(clinician("c"), review.id, [Grade(4, False)])
    with pytest.raises(NotFoundError):
        reviews.grade(clinician("c", "other"), review.id, harmless)
