"""Health, readiness and metrics over HTTP."""

import hmac
from collections.abc import Callable, Mapping

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from inbox_triage.server.access.identity import bearer
from inbox_triage.server.parts import Parts
from inbox_triage.server.settings import Settings


def probe_routes(parts: Parts, ready: Callable[[], bool], *, own_listener: bool = False) -> list[Route]:
    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    async def readyz(request: Request) -> Response:
        return PlainTextResponse("ok\n") if ready() else PlainTextResponse("not ready\n", 503)

    def metrics(request: Request) -> Response:
        if not _may_scrape(parts.settings, request.headers, own_listener):
            return PlainTextResponse("Metrics need the scrape token.\n", 401, {"WWW-Authenticate": "Bearer"})
        return Response(generate_latest(parts.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return [Route("/healthz", healthz), Route("/readyz", readyz), Route("/metrics", metrics)]


def _may_scrape(settings: Settings, headers: Mapping[str, str], own_listener: bool) -> bool:
    if token := settings.auth.metrics_token:
        return hmac.compare_digest(bearer(headers).encode(), token.get_secret_value().encode())
    return own_listener or not settings.authenticates
