"""A running server's chores: trying its parts, following model promotions, forwarding audit records."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

import structlog
from grpc_health.v1 import health, health_pb2

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.server.access.identity import Identities
from inbox_triage.server.auditor import Auditor
from inbox_triage.server.parts import Parts
from inbox_triage.server.status import failure
from inbox_triage.urgency.scorer import try_encoder

_CHECK_SECONDS, _CHORE_SECONDS, _RETRY_SWAP_SECONDS, _SIGNING_KEYS_SECONDS = 5, 1, 10, 60


class Watch:
    """Ready means that a runtime has just given a real answer. A dead database or Triton only degrades a sort."""

    def __init__(self, parts: Parts, services: list[str]) -> None:
        self._parts = parts
        self._services = [health.OVERALL_HEALTH, *services]
        self._up: dict[str, bool] = {}
        self._draining = False
        self.grpc_health = health.aio.HealthServicer()
        self._up_gauge = parts.metrics.gauge("part_up", "1 when a part passed its last real check.", "part")
        self._waiting = parts.metrics.gauge("audit_waiting", "Audit records on disk, waiting for the database.")
        self._model = parts.metrics.gauge("model_info", "1 for the version of the model that serves.", "version")

    @property
    def ready(self) -> bool:
        return not self._draining and any(self._up.get(part) for part in ("embedded", "triton"))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """The first checks run before the block: they load the model and migrate the database."""
        breaker = self._parts.store_breaker
        with suppress(UnavailableError, TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(breaker.ping), 60)
        await asyncio.gather(self._check_runtimes(), self._check_store())
        chores = [
            (self._check_runtimes, _CHECK_SECONDS, _CHECK_SECONDS),
            (self._check_store, _CHORE_SECONDS, _CHORE_SECONDS),
            (self._follow_model, _CHORE_SECONDS, _CHORE_SECONDS),
            (self._check_provider, 0, _SIGNING_KEYS_SECONDS),
        ]
        tasks = [asyncio.create_task(_repeat(*chore)) for chore in chores]
        try:
            yield
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            await asyncio.to_thread(self._parts.shared(Auditor).spool.forward)

    async def drain(self) -> None:
        self._draining = True
        await self.grpc_health.enter_graceful_shutdown()

    async def _check_runtimes(self) -> None:
        scorer = self._parts.scorer
        with scorer.one_model():
            runtimes = zip(("embedded", "triton"), reversed(scorer.runtimes), strict=False)
            await asyncio.gather(*(self._check(part, try_encoder(runtime)) for part, runtime in runtimes))
        await self._name_model()
        statuses = health_pb2.HealthCheckResponse
        for service in self._services:
            await self.grpc_health.set(service, statuses.SERVING if self.ready else statuses.NOT_SERVING)

    async def _check_store(self) -> None:
        breaker = self._parts.store_breaker
        await self._check("database", asyncio.to_thread(breaker.attempt, breaker.ping))
        self._waiting.set(await asyncio.to_thread(self._parts.shared(Auditor).spool.forward))

    async def _check_provider(self) -> None:
        if provider := self._parts.shared(Identities).provider:
            await self._check("sign_in_provider", provider.refresh())

    async def _follow_model(self) -> None:
        if not await self._check("chosen_model", self._parts.follow_model()):
            await asyncio.sleep(_RETRY_SWAP_SECONDS)
        await self._name_model()

    async def _name_model(self) -> None:
        with suppress(UnavailableError):
            version = await asyncio.to_thread(lambda: self._parts.scorer.model.version)
            self._model.clear()
            self._model.labels(version).set(1)

    async def _check(self, part: str, trial: Awaitable[object]) -> bool:
        """Log a part's state only when it changes."""
        was_up, log = self._up.get(part, True), structlog.get_logger()
        try:
            await trial
            self._up[part] = True
            if not was_up:
                log.warning("part_back", part=part)
        except UnavailableError as error:
            self._up[part] = False
            if was_up:
                log.error("part_down", part=part, reason=error.reason, detail=str(error))
        self._up_gauge.labels(part).set(self._up[part])
        return self._up[part]


async def _repeat(chore: Callable[[], Awaitable[None]], first_wait: float, seconds: float) -> None:
    await asyncio.sleep(first_wait)
    while True:
        try:
            await chore()
        except Exception as error:  # One bad round must not end the chore for good.
            failure(error)
        await asyncio.sleep(seconds)
