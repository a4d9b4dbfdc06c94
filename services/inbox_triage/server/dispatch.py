"""What happens around every call and every page, whichever transport brought it."""

import asyncio
import hashlib
import time
import uuid
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import structlog
from google.protobuf.message import Message

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import ForbiddenError, TriageError
from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.server.access.identity import Identities
from inbox_triage.server.admission import Admission, check_count
from inbox_triage.server.auditor import Auditor
from inbox_triage.server.logs import Traces
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import Method
from inbox_triage.server.status import DeadlineError, Failure, failure
from inbox_triage.store.audit import Event, thread_digest

REQUEST_ID = "x-request-id"

Answer = TypeVar("Answer")


class Call:
    """One request on its way through. Its transport notes here what the audit trail needs."""

    def __init__(self, action: str, roles: Collection[Role], headers: Mapping[str, str], admission: Admission) -> None:
        self.action = action
        self.roles = roles or tuple(Role)
        self.headers = headers
        self.id = _request_id(headers)
        self.audited = True
        self.threads: Collection[ThreadKey] = ()
        self.model_version = ""
        self.size = 0
        self._digest = hashlib.sha256()
        self._admission = admission

    def take(self, data: bytes) -> None:
        """Note input as it arrives."""
        self._admission.hold(len(data), self.size)
        self.size += len(data)
        self._digest.update(data)

    def release(self) -> None:
        """The input taken so far is no longer in memory."""
        self._admission.release(self.size)
        self.size = 0

    def note(self, request: object, response: object = None) -> None:
        """By the API's convention a message names its thread in `thread`, and its model in `model_version`."""
        if thread := getattr(request, "thread", None):
            self.threads = [ThreadKey(*(getattr(thread, name, "") for name in ThreadKey._fields))]
        self.model_version = getattr(response, "model_version", "")

    def event(self, caller: Caller, outcome: str) -> Event:
        digest = self._digest.hexdigest() if self._digest.digest() != hashlib.sha256().digest() else ""
        threads = tuple(map(thread_digest, self.threads))
        return Event(caller.tenant, caller.subject, self.action, outcome, self.id, digest, threads, self.model_version)


class Dispatcher:
    def __init__(self, parts: Parts) -> None:
        self.identities = parts.shared(Identities)
        self.auditor = parts.shared(Auditor)
        self.admission = Admission(parts.settings.limits)
        self._traces = Traces(str(parts.settings.traces_url or ""))
        self._deadline = parts.settings.limits.deadline_seconds
        self._metrics = parts.metrics
        self._scorer = parts.scorer
        self._in_flight = parts.metrics.gauge("calls_in_flight", "Calls that are running or waiting.", "method")

    def begin(self, action: str, roles: Collection[Role], headers: Mapping[str, str]) -> Call:
        return Call(action, roles, headers, self.admission)

    async def call(self, call: Call, method: Method, receive: Callable[[], Awaitable[Any]]) -> Message | Failure:
        async def work(caller: Caller) -> Message:
            request = await receive()
            check_count(len(getattr(request, "messages", ())))
            call.note(request)
            response = await method.handle(request, caller)
            call.note(request, response)
            return response

        return await self.run(call, work)

    async def run(self, call: Call, work: Callable[[Caller], Awaitable[Answer]]) -> Answer | Failure:
        """`work` reads the request and answers it, and starts only once the caller has been let in."""
        self._metrics.requests.labels(call.action).inc()
        start, outcome = time.perf_counter(), "CANCELLED"
        with (
            structlog.contextvars.bound_contextvars(request_id=call.id),
            self._traces.span(call.action, call.id, call.headers) as end_span,
            self._in_flight.labels(call.action).track_inprogress(),
        ):
            try:
                answer = await self._let_in(call, work)
                outcome = "OK"
                return answer
            except Exception as error:
                failed = failure(error)
                outcome = failed.reason
                self._metrics.errors.labels(call.action, failed.code.name).inc()
                return failed
            finally:
                call.release()
                end_span(outcome)
                seconds = time.perf_counter() - start
                self._metrics.request_seconds.labels(call.action).observe(seconds)
                structlog.get_logger().info("call", action=call.action, outcome=outcome, seconds=round(seconds, 4))

    async def close(self) -> None:
        await asyncio.to_thread(self._traces.flush)

    async def _let_in(self, call: Call, work: Callable[[Caller], Awaitable[Answer]]) -> Answer:
        """Strangers, and calls refused for lack of room, reach no data and are not audited: a flood costs no writes."""
        caller = await self.identities.identify(call.headers)
        deadline = asyncio.timeout(self._deadline)
        try:
            async with deadline, self.admission.place(call.action, caller):
                with self._scorer.one_model():
                    return await self._audited(call, caller, work)
        except TimeoutError:
            if deadline.expired():
                raise DeadlineError("DEADLINE", f"The call took over {self._deadline:g} seconds.") from None
            raise

    async def _audited(self, call: Call, caller: Caller, work: Callable[[Caller], Awaitable[Answer]]) -> Answer:
        """The record is durable before the answer leaves."""
        outcome = "CANCELLED"
        try:
            if caller.roles.isdisjoint(call.roles):
                raise ForbiddenError("ROLE_NEEDED", f"This needs the role {' or '.join(sorted(call.roles))}.")
            answer = await work(caller)
            outcome = "OK"
            return answer
        except Exception as error:
            outcome = error.reason if isinstance(error, TriageError) else "INTERNAL"
            raise
        finally:
            if call.audited:
                await asyncio.shield(asyncio.to_thread(lambda: self.auditor.record(call.event(caller, outcome))))


def _request_id(headers: Mapping[str, str]) -> str:
    """A caller's own id is kept only if it is a UUID: free text could carry a patient's name into the logs."""
    with suppress(ValueError):
        return str(uuid.UUID(headers.get(REQUEST_ID, "")))
    return str(uuid.uuid4())
