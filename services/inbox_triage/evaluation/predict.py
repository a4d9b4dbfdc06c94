"""Runs labelled cases through the pipeline that users get: model, calibration, red flags and all."""

from collections.abc import Iterable
from datetime import UTC, datetime

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.records import Intake, Message
from inbox_triage.triage.items import Assessment
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.runtime import Job

_CASES_AN_INBOX = 1000


async def predict(triage: Triage, cases: Iterable[Case], job: Job) -> dict[Case, Assessment]:
    distinct, now = list(dict.fromkeys(cases)), datetime.now(UTC)
    found: dict[Case, Assessment] = {}
    messages = [Message(str(index), case.text, now, chart=case.chart) for index, case in enumerate(distinct)]
    for start in range(0, len(messages), _CASES_AN_INBOX):
        inbox = await triage.sort(Intake(messages[start : start + _CASES_AN_INBOX]), now, job)
        if inbox.degraded:
            raise UnavailableError("DEGRADED", f"The model failed ({', '.join(sorted(inbox.effort.faults))}).")
        found |= {distinct[int(item.thread.id)]: item.assessment for item in inbox.items}
    return found
