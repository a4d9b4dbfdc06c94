"""What a page is given, and how it answers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from inbox_triage.inbox.caller import Caller, Role
from inbox_triage.inbox.errors import InvalidInputError, NotFoundError, UnavailableError
from inbox_triage.portal.desk import Desk, Snapshot
from inbox_triage.server.parts import Parts

NAME_COOKIE = "triage-name"


@dataclass(frozen=True)
class Visit:
    """`given` holds the form of a POST, or the query of a GET. `desk` is None unless the inbox is this caller's."""

    parts: Parts
    templates: Environment
    request: Request
    caller: Caller
    given: QueryParams
    desk: Desk | None

    @property
    def named(self) -> bool:
        return self.caller.authenticated or self.caller.subject != Caller().subject

    def path(self, name: str) -> str:
        return str(self.request.path_params[name])

    def text(self, name: str) -> str:
        return self.given.get(name, "").replace("\r\n", "\n").strip()

    def number(self, name: str, default: int = 0) -> int:
        try:
            return int(self.text(name) or default)
        except ValueError:
            raise InvalidInputError("NOT_A_NUMBER", f"The {name} must be a whole number.") from None

    async def snapshot(self) -> Snapshot:
        if not self.desk:
            raise NotFoundError("NO_INBOX", "This needs an inbox, and none is connected.")
        if not (snapshot := await self.desk.snapshot()):
            raise UnavailableError("NOT_SORTED_YET", self.desk.trouble or "The inbox is being sorted. Try again soon.")
        return snapshot

    def render(self, template: str, **values: Any) -> Response:
        return HTMLResponse(self.templates.get_template(f"{template}.html").render(visit=self, **values))


def go_to(path: str, **query: object) -> Response:
    given = {name: value for name, value in query.items() if value}
    return RedirectResponse(f"{path}?{urlencode(given)}" if given else path, 303)


Handler = Callable[[Visit], Awaitable[Response]]


@dataclass(frozen=True)
class Page:
    name: str
    method: str
    path: str
    roles: tuple[Role, ...]
    handler: Handler


@dataclass(frozen=True)
class Pages:
    """A module's pages: `@pages("ReadThread", "GET /threads/{ref}", Role.CLINICIAN)`. With no role, any will do."""

    listed: list[Page] = field(default_factory=list)

    def __call__(self, name: str, address: str, *roles: Role) -> Callable[[Handler], Handler]:
        method, path = address.split()

        def add(handler: Handler) -> Handler:
            self.listed.append(Page(name, method, path, roles, handler))
            return handler

        return add
