"""One thread: reading it, asking why, and marking it."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from starlette.responses import Response

from inbox_triage.attribution.records import Contrast, Explanation
from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import InvalidInputError, NotFoundError, UnavailableError
from inbox_triage.inbox.marks import ThreadKey, fingerprint
from inbox_triage.inbox.records import Level, Thread
from inbox_triage.inbox.threads import thread_key
from inbox_triage.portal.desk import ref
from inbox_triage.portal.highlights import conversation
from inbox_triage.portal.pages.frame import remember_name, thread_state
from inbox_triage.portal.visit import Pages, Visit, go_to
from inbox_triage.server.attribution_service import explainer
from inbox_triage.triage.items import Item
from inbox_triage.triage.marking import NO_LESSON, Lesson, Marking, going_by

pages = Pages()


@pages("ReadThread", "GET /threads/{ref}", Role.CLINICIAN)
async def read(visit: Visit) -> Response:
    """The page paints without its explanation, then asks for itself again with `why`."""
    try:
        item, before, after = await _find(visit)
    except NotFoundError:
        return await _wherever_it_is(visit, otherwise=go_to("/", gone=1))
    key, tenant, reasons = _audited(visit, item.thread), visit.caller.tenant, visit.parts.shared(explainer)
    explanation: Explanation | None = None
    contrast: Contrast | None = None
    if visit.text("why"):
        await reasons.deciding_sentence(item, tenant)
        contrast = await reasons.why_above(item, after, tenant) if after else None
        explanation = contrast.above if contrast else await reasons.explain(item, tenant)
    history, marking = [], Marking(visit.parts.marks)
    with suppress(UnavailableError):
        history = await asyncio.to_thread(visit.parts.store_breaker.attempt, lambda: marking.history(visit.caller, key))
    return visit.render(
        "thread",
        snapshot=await visit.snapshot(),
        item=item,
        before=before,
        after=after,
        state=thread_state(item),
        conversation=conversation(item.assessment.reading, reasons.known_deciding_sentence(item, tenant), explanation),
        explanation=explanation,
        contrast=contrast,
        history=history,
    )


@pages("ClaimInPortal", "POST /threads/{ref}/claim", Role.CLINICIAN)
async def claim(visit: Visit) -> Response:
    visit = replace(visit, caller=going_by(visit.caller, visit.text("name")))
    if not visit.named:
        raise InvalidInputError("NO_NAME", "Give your name, so that colleagues can see who has the thread.")
    key, take_over = await _key(visit), bool(visit.text("take_over"))
    await asyncio.to_thread(Marking(visit.parts.marks).claim, visit.caller, key, take_over=take_over)
    response = await _back_to_thread(visit)
    return remember_name(visit, response) if visit.text("name") else response


@pages("ReleaseInPortal", "POST /threads/{ref}/release", Role.CLINICIAN)
async def release(visit: Visit) -> Response:
    await asyncio.to_thread(Marking(visit.parts.marks).release, visit.caller, await _key(visit))
    return await _back_to_thread(visit)


@pages("HandleInPortal", "POST /threads/{ref}/handle", Role.CLINICIAN)
async def handle(visit: Visit) -> Response:
    """If the patient wrote again meanwhile, the nurse is brought back to read that."""
    try:
        key, seen = await _key(visit), visit.given.getlist("seen")
    except NotFoundError:
        return await _wherever_it_is(visit, otherwise=go_to("/", gone=1))
    await asyncio.to_thread(Marking(visit.parts.marks).handle, visit.caller, key, seen)
    return await _back_to_thread(visit, done="partly", otherwise=go_to("/", handled=visit.path("ref")))


@pages("ReopenInPortal", "POST /threads/{ref}/reopen", Role.CLINICIAN)
async def reopen(visit: Visit) -> Response:
    handled = {ref(each.thread): each.thread for each in (await visit.snapshot()).lists.handled}
    if visit.path("ref") not in handled:
        raise NotFoundError("NOT_HANDLED", "This thread was not marked handled in the last day.")
    key = _audited(visit, handled[visit.path("ref")])
    await asyncio.to_thread(Marking(visit.parts.marks).reopen, visit.caller, key)
    return await _back_to_thread(visit, done="reopened")


@pages("OverrideInPortal", "POST /threads/{ref}/override", Role.CLINICIAN)
async def override(visit: Visit) -> Response:
    item, _, _ = await _find(visit)
    key, seen, each = _audited(visit, item.thread), visit.given.getlist("seen"), item.assessment
    saw_it_all = set(seen) == set(map(fingerprint, item.thread.open))
    said = None if each.model_score is None else Level.of_score(each.model_score)
    lesson = Lesson(each.reading.whole.text, each.reading.whole.chart_lines, said) if saw_it_all else NO_LESSON
    level, reason = visit.number("level"), visit.text("reason")
    await asyncio.to_thread(Marking(visit.parts.marks).override, visit.caller, key, seen, level, reason, lesson)
    return await _back_to_thread(visit, done="overridden" if saw_it_all else "outdated")


@pages("WithdrawOverrideInPortal", "POST /threads/{ref}/withdraw", Role.CLINICIAN)
async def withdraw(visit: Visit) -> Response:
    await asyncio.to_thread(Marking(visit.parts.marks).withdraw_override, visit.caller, await _key(visit))
    return await _back_to_thread(visit)


async def _find(visit: Visit) -> tuple[Item, Item | None, Item | None]:
    """The item, and its neighbours above and below."""
    snapshot = await visit.snapshot()
    listed = snapshot.follow_up if visit.text("follow_up") else snapshot.waiting
    if visit.path("ref") not in listed:
        raise NotFoundError("NOT_WAITING", "This thread no longer waits. Someone has answered or handled it.")
    place, padded = list(listed).index(visit.path("ref")), [None, *listed.values(), None]
    return listed[visit.path("ref")], padded[place], padded[place + 2]


async def _key(visit: Visit) -> ThreadKey:
    """In either list: a nurse who has just replied in the EHR finds the thread moved to follow-up."""
    snapshot, name = await visit.snapshot(), visit.path("ref")
    item = snapshot.waiting.get(name) or snapshot.follow_up.get(name) or (await _find(visit))[0]
    return _audited(visit, item.thread)


def _audited(visit: Visit, thread: Thread) -> ThreadKey:
    visit.request.state.threads = [thread_key(thread)]
    return thread_key(thread)


async def _back_to_thread(visit: Visit, done: str = "", otherwise: Response | None = None) -> Response:
    assert visit.desk
    await visit.desk.sort()
    return await _wherever_it_is(visit, done, otherwise)


async def _wherever_it_is(visit: Visit, done: str = "", otherwise: Response | None = None) -> Response:
    snapshot, name = await visit.snapshot(), visit.path("ref")
    if name in snapshot.follow_up and (visit.text("follow_up") or name not in snapshot.waiting):
        return go_to(f"/threads/{name}", follow_up=1, done=done)
    return go_to(f"/threads/{name}", done=done) if name in snapshot.waiting else otherwise or go_to("/")
