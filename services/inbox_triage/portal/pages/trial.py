"""Try a message. What is typed here is not stored."""

from datetime import UTC, datetime

from starlette.responses import Response

from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.plain import read_plain
from inbox_triage.inbox.tables import Row
from inbox_triage.portal.highlights import conversation
from inbox_triage.portal.visit import Pages, Visit
from inbox_triage.server.attribution_service import explainer
from inbox_triage.urgency.runtime import Job

pages = Pages()


@pages("OpenTrial", "GET /try")
async def blank(visit: Visit) -> Response:
    return visit.render("trial", item=None)


@pages("TryMessage", "POST /try")
async def try_message(visit: Visit) -> Response:
    if not visit.text("text"):
        raise InvalidInputError("NO_TEXT", "Type a message first.")
    now, tenant, reasons = datetime.now(UTC), visit.caller.tenant, visit.parts.shared(explainer)
    values = {name: visit.text(name) for name in ("text", "age", "sex")}
    row = Row(1, {**values, "chart": visit.text("chart").replace("\n", ";"), "sent_time": now})
    inbox = await visit.parts.file_triage.sort(read_plain([row], zone=UTC), now, Job(tenant))
    [item] = inbox.items
    explanation = await reasons.explain(item, tenant)
    shown = conversation(item.assessment.reading, await reasons.deciding_sentence(item, tenant), explanation)
    return visit.render("trial", item=item, inbox=inbox, explanation=explanation, shown=shown[0])
