"""Sentence labels, given without sight of the model's own."""

import asyncio
import random

from starlette.responses import Response

from inbox_triage.attribution.passage import Passage
from inbox_triage.attribution.records import Relevance
from inbox_triage.inbox.caller import Role
from inbox_triage.inbox.errors import ConflictError, InvalidInputError
from inbox_triage.inbox.threads import thread_key
from inbox_triage.portal.visit import Pages, Visit, go_to
from inbox_triage.portal.wording import content
from inbox_triage.server.attribution_service import sentence_labels

_SENTENCES = range(2, 21)

pages = Pages()


@pages("OpenSentences", "GET /arena/sentences", Role.CLINICIAN)
async def sentences(visit: Visit) -> Response:
    labels, caller = visit.parts.shared(sentence_labels), visit.caller
    items = (await visit.snapshot()).lists.inbox.items if visit.desk else []
    concordance = await labels.concordance(caller.tenant)
    for item in random.sample(items, len(items)):
        passage = await asyncio.to_thread(Passage.of_case, item.assessment.reading.whole)
        if len(passage.sentences) in _SENTENCES and not await labels.given_by(item, caller.tenant, caller.subject):
            visit.request.state.threads = [thread_key(item.thread)]
            return visit.render("sentences", item=item, passage=passage, concordance=concordance)
    return visit.render("sentences", item=None, concordance=concordance)


@pages("LabelInPortal", "POST /arena/sentences", Role.CLINICIAN)
async def label(visit: Visit) -> Response:
    item = (await visit.snapshot()).waiting.get(visit.text("ref"))
    if not item or content(item.thread) != visit.text("content"):
        raise ConflictError(
            "THREAD_CHANGED", "This message has changed or left the inbox, so its labels were not kept."
        )
    visit.request.state.threads = [thread_key(item.thread)]
    try:
        given = {int(start): Relevance(value) for start, value in visit.given.items() if start.isdecimal()}
    except ValueError:
        raise InvalidInputError("INVALID_LABEL", "A label is high, low or irrelevant.") from None
    await visit.parts.shared(sentence_labels).submit(item, visit.caller.tenant, visit.caller.subject, given)
    return go_to("/arena/sentences", saved=1)
