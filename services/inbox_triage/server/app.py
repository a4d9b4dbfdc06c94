"""Runs the gRPC and HTTP listeners of one process."""

import asyncio
import socket
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import import_module
from importlib.util import find_spec

import uvicorn
from grpc_health.v1 import health, health_pb2
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route

from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.inbox.records import Intake, Message
from inbox_triage.server.dispatch import Dispatcher
from inbox_triage.server.grpc_transport import grpc_server
from inbox_triage.server.http_transport import api_routes
from inbox_triage.server.parts import Parts
from inbox_triage.server.rpc import Servicer, methods
from inbox_triage.server.web_guard import WebGuard
from inbox_triage.urgency.runtime import Job

# Each service's modules in this package; each has a `build(parts)` that makes its servicer.
SERVICES = {
    "triage": ["triage_service", "thread_service"],
    "attribution": ["attribution_service"],
    "arena": ["arena_service"],
}
_DRAIN_SECONDS = 20


@dataclass(frozen=True)
class Listening:
    grpc_address: str
    http_url: str


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the program, which stops both listeners together."""
        yield


@asynccontextmanager
async def serving(parts: Parts, pages: Sequence[BaseRoute] = ()) -> AsyncIterator[Listening]:
    """Listen until the block ends, then let the calls in flight finish. `pages` are more routes for the HTTP port."""
    settings = parts.settings
    if settings.host not in ("127.0.0.1", "localhost"):
        raise InvalidInputError("NOT_LOOPBACK", "The service listens on 127.0.0.1 only.")
    servicers = _servicers(parts)
    await _warm_up(parts)
    dispatcher, health_servicer = Dispatcher(parts.metrics), health.aio.HealthServicer()
    rpc = grpc_server(servicers, dispatcher, health_servicer)
    app = Starlette(routes=[*_probes(parts), *api_routes(servicers, dispatcher), *pages], middleware=[Middleware(WebGuard)])
    web = _HttpServer(
        uvicorn.Config(app, log_config=None, access_log=False, lifespan="off", timeout_graceful_shutdown=_DRAIN_SECONDS)
    )
    try:
        http_socket = socket.create_server((settings.host, settings.http_port))
        grpc_port = rpc.add_insecure_port(f"{settings.host}:{settings.grpc_port}")
    except (OSError, RuntimeError):
        ports = f"{settings.grpc_port} (--grpc-port) or {settings.http_port} (--http-port)"
        raise UnavailableError("PORT_IN_USE", f"Cannot listen on port {ports}; is another server running?") from None
    http_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for servicer in servicers:
        await health_servicer.set(servicer.descriptor.full_name, health_pb2.HealthCheckResponse.SERVING)
    await rpc.start()
    web_task = asyncio.create_task(web.serve([http_socket]))
    try:
        yield Listening(f"{settings.host}:{grpc_port}", f"http://{settings.host}:{http_socket.getsockname()[1]}")
    finally:
        await health_servicer.enter_graceful_shutdown()
        web.should_exit = True
        await asyncio.gather(rpc.stop(_DRAIN_SECONDS), web_task)
        await parts.aclose()


def _servicers(parts: Parts) -> list[Servicer]:
    modules = [module for name, group in SERVICES.items() if parts.settings.only in (None, name) for module in group]
    servicers = [import_module(f"{__package__}.{module}").build(parts) for module in modules if find_spec(f"{__package__}.{module}")]
    for servicer in servicers:
        for method in methods(servicer):
            parts.metrics.requests.labels(method.name)
    return servicers


async def _warm_up(parts: Parts) -> None:
    """Load the model and the rules, and migrate the database, before the first caller has to wait for them."""
    await parts.triage.sort(Intake([Message("warm-up", "Thank you.")]), datetime.now(UTC), Job(background=True))


def _probes(parts: Parts) -> list[Route]:
    def metrics(request: Request) -> Response:
        return Response(generate_latest(parts.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    async def healthz(request: Request) -> Response:
        return PlainTextResponse("ok\n")

    return [Route("/metrics", metrics), Route("/healthz", healthz)]
