"""Runs the gRPC and HTTP listeners of one process."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib import import_module

import grpc
from starlette.routing import BaseRoute

from inbox_triage.inbox.records import Intake, Message
from inbox_triage.server.access.tls import check_exposure, grpc_credentials, https_context
from inbox_triage.server.dispatch import Dispatcher
from inbox_triage.server.grpc_transport import grpc_server
from inbox_triage.server.http_transport import api_routes
from inbox_triage.server.logs import configure_logging
from inbox_triage.server.pages import sign_in_routes
from inbox_triage.server.parts import Parts
from inbox_triage.server.probes import probe_routes
from inbox_triage.server.rpc import Servicer, methods
from inbox_triage.server.settings import Settings
from inbox_triage.server.watch import Watch
from inbox_triage.server.web_listener import address, port_in_use, web_listener
from inbox_triage.urgency.runtime import Job

# Each service's modules in this package; each has a `build(parts)` that makes its servicer.
SERVICES = {
    "triage": ["triage_service", "thread_service"],
    "attribution": ["attribution_service"],
    "arena": ["arena_service"],
}


@dataclass(frozen=True)
class Listening:
    grpc_address: str
    http_url: str
    ops_url: str | None
    routes: Sequence[BaseRoute] = field(repr=False)


@asynccontextmanager
async def serving(parts: Parts, pages: Sequence[BaseRoute] = ()) -> AsyncIterator[Listening]:
    """Listen until the block ends, then let the calls in flight finish. `pages` are more routes for the HTTP port."""
    settings = parts.settings
    async with aclosing(parts), AsyncExitStack() as stack:
        check_exposure(settings)
        tls, dispatcher = https_context(settings.tls), parts.shared(Dispatcher)
        if dispatcher.identities.keys:
            dispatcher.identities.keys.by_hash()
        _prepare_process(settings)
        servicers = _servicers(parts)
        watch = Watch(parts, [servicer.descriptor.full_name for servicer in servicers])
        await stack.enter_async_context(watch.running())
        await _warm_up(parts)

        ops_url = None
        if settings.ops_port is not None:
            probes = probe_routes(parts, lambda: watch.ready, own_listener=True)
            ops_url = await stack.enter_async_context(web_listener(probes, settings, settings.ops_port, "OPS_PORT"))
        routes = [
            *probe_routes(parts, lambda: watch.ready),
            *api_routes(servicers, dispatcher),
            *sign_in_routes(parts),
            *pages,
        ]
        rpc = grpc_server(servicers, dispatcher, watch.grpc_health)
        async with AsyncExitStack() as web:
            url = await web.enter_async_context(web_listener(routes, settings, settings.http_port, "--http-port", tls))
            grpc_address = _bind(rpc, settings)
            await rpc.start()
            try:
                yield Listening(grpc_address, url, ops_url, routes)
            finally:
                await watch.drain()
                await asyncio.sleep(settings.drain_delay_seconds)  # for load balancers to notice
                await asyncio.gather(rpc.stop(settings.drain_seconds), web.aclose())


def _prepare_process(settings: Settings) -> None:
    """There are threads for every running call, so that a small inbox never waits for one behind large ones."""
    configure_logging(settings.log_level or ("info" if settings.authenticates else "warning"))
    threads = ThreadPoolExecutor(4 * settings.limits.running_calls + 8, thread_name_prefix="call")
    asyncio.get_running_loop().set_default_executor(threads)


def _bind(rpc: grpc.aio.Server, settings: Settings) -> str:
    wanted, credentials = address(settings.host, settings.grpc_port), grpc_credentials(settings.tls)
    try:
        port = rpc.add_secure_port(wanted, credentials) if credentials else rpc.add_insecure_port(wanted)
    except RuntimeError:
        raise port_in_use(settings.grpc_port, "--grpc-port") from None
    return address(settings.host, port)


def _servicers(parts: Parts) -> list[Servicer]:
    modules = [module for name, group in SERVICES.items() if parts.settings.only in (None, name) for module in group]
    servicers = [import_module(f"{__package__}.{module}").build(parts) for module in modules]
    for servicer in servicers:
        for method in methods(servicer):
            parts.metrics.requests.labels(method.name)
    return servicers


async def _warm_up(parts: Parts) -> None:
    """Load the model and the rules before the first caller has to wait for them."""
    await parts.triage.sort(Intake([Message("warm-up", "Thank you.")]), datetime.now(UTC), Job(background=True))
