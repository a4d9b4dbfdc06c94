"""One HTTP port."""

import asyncio
import socket
import ssl
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import BaseRoute

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.server.settings import Settings
from inbox_triage.server.web_guard import LOOPBACK_HOSTS, WebGuard


class _HttpServer(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals belong to the program, which stops all listeners together."""
        yield


def address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def port_in_use(port: int, setting: str) -> UnavailableError:
    return UnavailableError("PORT_IN_USE", f"Cannot listen on port {port} ({setting}); is another server running?")


@asynccontextmanager
async def web_listener(
    routes: Sequence[BaseRoute], settings: Settings, port: int, setting: str, tls: ssl.SSLContext | None = None
) -> AsyncIterator[str]:
    """Yields the listener's URL. When the block ends, the calls in flight may finish."""
    guard = Middleware(WebGuard, None if settings.authenticates else LOOPBACK_HOSTS)
    config = uvicorn.Config(
        Starlette(routes=routes, middleware=[guard]),
        log_config=None,
        access_log=False,
        lifespan="off",
        server_header=False,
        timeout_graceful_shutdown=settings.drain_seconds,
    )
    config.load()
    config.ssl = tls
    try:
        family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        listener = socket.create_server((settings.host, port), family=family)
    except OSError:
        raise port_in_use(port, setting) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server = _HttpServer(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield f"{'https' if tls else 'http'}://{address(settings.host, listener.getsockname()[1])}"
    finally:
        server.should_exit = True
        await task
