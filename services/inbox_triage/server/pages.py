"""The door through which every page of the portal is served."""

import asyncio
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.server.access.identity import Identities
from inbox_triage.server.access.sign_in import CALLBACK_PATH, SignIn
from inbox_triage.server.auditor import Auditor
from inbox_triage.server.dispatch import Dispatcher
from inbox_triage.server.http_transport import finished, metered
from inbox_triage.server.parts import Parts
from inbox_triage.server.status import Failure, failure
from inbox_triage.store.audit import Event

SIGN_OUT_PATH = "/auth/sign-out"
# Static files, and the poll of an open page, show nothing of a patient's.
_UNAUDITED = ("/static", "/pulse")

PageHandler = Callable[[Request, Caller], Awaitable[Response]]


def page(parts: Parts, name: str, path: str, handler: PageHandler, *roles: Role, method: str = "GET") -> Route:
    """`name` says what the page does, like "ReadThread", for metrics and the audit trail.

    With no `roles`, any role will do. A handler that concerns particular threads lists their `ThreadKey`s in
    `request.state.threads`.
    """
    dispatcher = parts.shared(Dispatcher)
    parts.metrics.requests.labels(name)

    async def endpoint(request: Request) -> Response:
        async def work(caller: Caller) -> Response:
            try:
                return await handler(metered(request, call), caller)
            finally:
                call.threads = getattr(request.state, "threads", ())

        call = dispatcher.begin(name, roles, request.headers)
        call.audited = not path.startswith(_UNAUDITED)
        answer = await dispatcher.run(call, work)
        if isinstance(answer, Failure):
            answer = await _refusal(answer, request, dispatcher.identities.sign_in)
        return finished(answer, call)

    return Route(path, endpoint, methods=[method], name=name)


def sign_in_routes(parts: Parts) -> list[Route]:
    """The provider's way back in, whose credential is the code that it brings, and the way out."""
    sign_in = parts.shared(Identities).sign_in
    if sign_in is None:
        return []

    async def come_back(request: Request) -> Response:
        try:
            caller, response = await sign_in.finish(request)
        except Exception as error:
            return _plain(failure(error))
        await asyncio.to_thread(parts.shared(Auditor).record, Event(caller.tenant, caller.subject, "SignIn"))
        return response

    async def sign_out(request: Request, caller: Caller) -> Response:
        response = PlainTextResponse("You are signed out.")
        sign_in.end(response)
        return response

    return [Route(CALLBACK_PATH, come_back), page(parts, "SignOut", SIGN_OUT_PATH, sign_out, method="POST")]


async def _refusal(failed: Failure, request: Request, sign_in: SignIn | None) -> Response:
    """A person who opens a page is sent to sign in; a script in a page is told that it has to."""
    headers = request.headers
    opened = "text/html" in headers.get("accept", "") and headers.get("sec-fetch-mode", "navigate") == "navigate"
    if sign_in and failed.reason == "NOT_SIGNED_IN" and request.method == "GET" and opened:
        try:
            return await sign_in.start(request)
        except UnavailableError as error:
            failed = failure(error)
    return _plain(failed)


def _plain(failed: Failure) -> Response:
    return PlainTextResponse(failed.message, failed.http_status)
