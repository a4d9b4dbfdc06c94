"""Keeps other websites away from the HTTP port, which on loopback has no other lock."""

from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK_HOSTS = ("127.0.0.1", "localhost", "::1")


class WebGuard:
    """Refuses an unknown Host (DNS rebinding), and any write that a browser says came from another origin.

    `hosts` is None where callers authenticate: a rebound name has no credentials, and a pod is called by its address.
    """

    def __init__(self, app: ASGIApp, hosts: Collection[str] | None = LOOPBACK_HOSTS) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if self._hosts is not None and name not in self._hosts:
            return PlainTextResponse("This server does not answer to that host name.\n", 400)
        if scope["method"] in ("GET", "HEAD"):
            return None
        if site := headers.get("sec-fetch-site"):
            own = site in ("same-origin", "none")
        else:
            own = "origin" not in headers or headers["origin"].lower().partition("://")[2] == host
        return None if own else PlainTextResponse("Requests from other sites are refused.\n", 403)
