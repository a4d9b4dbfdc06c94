"""TriageService."""

import asyncio

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.server.metrics import Metrics
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import rpc
from inbox_triage.server.triage_messages import read_request, request_of_file, response_of
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.runtime import Job
from inbox_triage_client.v1 import triage_pb2 as pb


class TriageServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["TriageService"]

    def __init__(self, triage: Triage, metrics: Metrics) -> None:
        self._triage = triage
        self._metrics = metrics

    @rpc("/v1/inbox:sort", Role.INTEGRATION, Role.CLINICIAN, from_file=request_of_file)
    async def SortInbox(self, request: pb.SortInboxRequest, caller: Caller) -> pb.SortInboxResponse:
        with self._metrics.stage_seconds.labels("read").time():
            intake, as_of = await asyncio.to_thread(read_request, request, self._triage.clock.zone)
        inbox = await self._triage.sort(intake, as_of, Job(caller.tenant))
        self._metrics.record_sort(inbox)
        return await asyncio.to_thread(response_of, inbox, full=request.full)


def build(parts: Parts) -> TriageServicer:
    return TriageServicer(parts.triage, parts.metrics)
