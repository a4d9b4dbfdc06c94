"""What happens around every call, whichever transport brought it."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from google.protobuf.message import Message

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ForbiddenError
from inbox_triage.server.metrics import Metrics
from inbox_triage.server.rpc import Method
from inbox_triage.server.status import Failure, failure


class Dispatcher:
    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics

    async def call(
        self, method: Method, headers: Mapping[str, str], receive: Callable[[], Awaitable[Any]]
    ) -> Message | Failure:
        """`receive` reads the request, and is called only once the caller has been let in."""
        self._metrics.requests.labels(method.name).inc()
        try:
            with self._metrics.request_seconds.labels(method.name).time():
                caller = Caller()
                if not caller.roles & method.route.roles:
                    raise ForbiddenError(
                        "ROLE_NEEDED", f"This needs the role {' or '.join(sorted(method.route.roles))}."
                    )
                return await method.handle(await receive(), caller)
        except Exception as error:
            failed = failure(error)
            self._metrics.errors.labels(method.name, failed.code.name).inc()
            return failed
