"""The door through which every page of the portal is served."""

from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.server.parts import Parts
from inbox_triage.server.status import failure

PageHandler = Callable[[Request, Caller], Awaitable[Response]]


def page(parts: Parts, name: str, path: str, handler: PageHandler, *roles: Role, method: str = "GET") -> Route:
    """`name` says what the page does, like "ReadThread", for metrics and the audit trail.

    A handler that concerns particular threads lists their `ThreadKey`s in `request.state.threads`.
    """

    async def endpoint(request: Request) -> Response:
        try:
            return await handler(request, Caller())
        except Exception as error:
            failed = failure(error)
            return PlainTextResponse(failed.message, failed.http_status)

    return Route(path, endpoint, methods=[method], name=name)
