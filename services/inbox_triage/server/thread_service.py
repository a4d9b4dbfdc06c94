"""ThreadService."""

import asyncio

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import rpc
from inbox_triage.server.triage_messages import timestamp
from inbox_triage.store.marks import PastMark
from inbox_triage.triage.marking import Lesson, Marking, going_by
from inbox_triage_client.v1 import thread_pb2 as pb


class ThreadServicer:
    descriptor = pb.DESCRIPTOR.services_by_name["ThreadService"]

    def __init__(self, marking: Marking) -> None:
        self._marking = marking

    @rpc("/v1/threads:claim", Role.INTEGRATION, Role.CLINICIAN)
    async def ClaimThread(self, request: pb.ClaimThreadRequest, caller: Caller) -> pb.ClaimThreadResponse:
        author = going_by(caller, request.clinician)
        await asyncio.to_thread(self._marking.claim, author, _key(request.thread), take_over=request.take_over)
        return pb.ClaimThreadResponse()

    @rpc("/v1/threads:release", Role.INTEGRATION, Role.CLINICIAN)
    async def ReleaseThread(self, request: pb.ReleaseThreadRequest, caller: Caller) -> pb.ReleaseThreadResponse:
        author = going_by(caller, request.clinician)
        changed = await asyncio.to_thread(self._marking.release, author, _key(request.thread))
        return pb.ReleaseThreadResponse(changed=changed)

    @rpc("/v1/threads:handle", Role.INTEGRATION, Role.CLINICIAN)
    async def HandleThread(self, request: pb.HandleThreadRequest, caller: Caller) -> pb.HandleThreadResponse:
        author = going_by(caller, request.clinician)
        await asyncio.to_thread(self._marking.handle, author, _key(request.thread), request.thread.fingerprints)
        return pb.HandleThreadResponse()

    @rpc("/v1/threads:reopen", Role.INTEGRATION, Role.CLINICIAN)
    async def ReopenThread(self, request: pb.ReopenThreadRequest, caller: Caller) -> pb.ReopenThreadResponse:
        author = going_by(caller, request.clinician)
        changed = await asyncio.to_thread(self._marking.reopen, author, _key(request.thread))
        return pb.ReopenThreadResponse(changed=changed)

    @rpc("/v1/threads:override", Role.CLINICIAN)
    async def OverrideLevel(self, request: pb.OverrideLevelRequest, caller: Caller) -> pb.OverrideLevelResponse:
        author, thread = going_by(caller, request.clinician), request.thread
        lesson = Lesson(request.text, request.chart_facts)
        await asyncio.to_thread(
            self._marking.override, author, _key(thread), thread.fingerprints, request.level, request.reason, lesson
        )
        return pb.OverrideLevelResponse()

    @rpc("/v1/threads:withdrawOverride", Role.CLINICIAN)
    async def WithdrawOverride(
        self, request: pb.WithdrawOverrideRequest, caller: Caller
    ) -> pb.WithdrawOverrideResponse:
        author = going_by(caller, request.clinician)
        changed = await asyncio.to_thread(self._marking.withdraw_override, author, _key(request.thread))
        return pb.WithdrawOverrideResponse(changed=changed)

    @rpc("/v1/threads:history", Role.INTEGRATION, Role.CLINICIAN)
    async def GetThreadHistory(
        self, request: pb.GetThreadHistoryRequest, caller: Caller
    ) -> pb.GetThreadHistoryResponse:
        history = await asyncio.to_thread(self._marking.history, caller, _key(request.thread))
        return pb.GetThreadHistoryResponse(marks=map(_thread_mark, history))


def _key(thread: pb.SeenThread) -> ThreadKey:
    return ThreadKey(thread.source, thread.patient, thread.id)


def _thread_mark(past: PastMark) -> pb.ThreadMark:
    return pb.ThreadMark(
        kind=pb.MarkKind.Value(f"MARK_KIND_{past.mark.kind.name}"),
        author=past.mark.author,
        create_time=timestamp(past.mark.at),
        level=past.mark.level or 0,
        reason=past.mark.reason,
        ended_by=past.removed_by or "",
        end_time=timestamp(past.removed_at) if past.removed_at else None,
    )


def build(parts: Parts) -> ThreadServicer:
    return ThreadServicer(Marking(parts.marks))
