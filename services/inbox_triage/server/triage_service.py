"""TriageService."""

import asyncio
from collections.abc import Sequence

from inbox_triage.fhir.reader import is_fhir
from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import TooLargeError
from inbox_triage.server.metrics import Metrics
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import rpc
from inbox_triage.server.triage_messages import read_request, request_of_file, response_of
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.runtime import Job
from inbox_triage_client.v1 import triage_pb2 as pb

MAX_PLAIN_LINES = 200_000


class TriageServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["TriageService"]

    def __init__(self, triage: Triage, metrics: Metrics) -> None:
        self._triage = triage
        self._metrics = metrics

    @rpc("/v1/inbox:sort", Role.INTEGRATION, Role.CLINICIAN, from_file=request_of_file)
    async def SortInbox(self, request: pb.SortInboxRequest, caller: Caller) -> pb.SortInboxResponse:
        with self._metrics.stage_seconds.labels("read").time():
            await asyncio.to_thread(_check_lines, request.documents)
            intake, as_of = await asyncio.to_thread(read_request, request, self._triage.clock.zone)
        inbox = await self._triage.sort(intake, as_of, Job(caller.tenant))
        self._metrics.record_sort(inbox)
        return await asyncio.to_thread(response_of, inbox, full=request.full)


def _check_lines(documents: Sequence[str]) -> None:
    """A row costs far more memory than its bytes, so plain files are measured before they are parsed."""
    lines = [max(text.count("\n"), text.count("\r")) for text in documents]
    plain = (count for count, text in zip(lines, documents, strict=True) if not is_fhir(text.encode()))
    if sum(lines) > MAX_PLAIN_LINES and sum(plain) > MAX_PLAIN_LINES:
        raise TooLargeError("TOO_MANY_MESSAGES", f"A request's plain files hold at most {MAX_PLAIN_LINES:,} lines.")


def build(parts: Parts) -> TriageServicer:
    return TriageServicer(parts.triage, parts.metrics)
