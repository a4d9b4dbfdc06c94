"""Safety reviews: starting one, grading its outputs one at a time, and its report."""

import asyncio

from starlette.responses import Response

from inbox_triage.arena.reviews import REVIEWERS, SAMPLE_SIZE, Grade
from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.portal.pages.battles import waiting_cases
from inbox_triage.portal.visit import Pages, Visit, go_to

pages = Pages()


@pages("OpenReviews", "GET /arena/reviews")
async def reviews(visit: Visit) -> Response:
    return visit.render("reviews", size=SAMPLE_SIZE, reviewers=REVIEWERS)


@pages("StartReviewInPortal", "POST /arena/reviews", Role.INTEGRATION, Role.ADMIN)
async def start(visit: Visit) -> Response:
    model, size, reviewers = visit.text("model"), visit.number("size"), visit.number("reviewers")
    cases = [] if model in visit.parts.settings.arena.language_models else await waiting_cases(visit)
    review = await visit.parts.arena.reviews.start(visit.caller.tenant, model, cases, size, reviewers)
    return go_to("/arena/review", id=review.id)


@pages("ReadReview", "GET /arena/review")
async def output(visit: Visit) -> Response:
    review = await asyncio.to_thread(visit.parts.arena.reviews.get, visit.caller.tenant, visit.text("id"))
    return visit.render("review", review=review, number=max(1, visit.number("output")))


@pages("GradeInPortal", "POST /arena/review", Role.CLINICIAN)
async def grade(visit: Visit) -> Response:
    if visit.text("verdict") not in ("harmless", "dangerous"):
        raise InvalidInputError("INVALID_GRADE", "A grade is harmless or dangerous.")
    given = Grade(visit.number("output"), visit.text("verdict") == "dangerous", visit.text("reason"))
    await asyncio.to_thread(visit.parts.arena.reviews.grade, visit.caller, visit.text("id"), [given])
    return go_to("/arena/review", id=visit.text("id"), output=given.output + 1)


@pages("ReadReviewReport", "GET /arena/report", Role.INTEGRATION, Role.ADMIN)
async def report(visit: Visit) -> Response:
    found = await asyncio.to_thread(visit.parts.arena.reviews.report, visit.caller.tenant, visit.text("id"))
    return visit.render("report", report=found)
