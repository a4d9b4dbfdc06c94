"""Puts `sync` together from the program's parts, and reports on its rounds."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta

import structlog

from inbox_triage.fhir.connector import Connector
from inbox_triage.fhir.profiles import load_profile
from inbox_triage.fhir.webhook import Webhook
from inbox_triage.fhir.writeback import PriorityWriter
from inbox_triage.inbox.errors import InvalidInputError, UnavailableError
from inbox_triage.server.auditor import Auditor
from inbox_triage.server.metrics import Metrics
from inbox_triage.server.parts import Parts
from inbox_triage.store.alerts import AlertStore
from inbox_triage.triage.alerts import Alerts
from inbox_triage.triage.sync import Round, Sync


@dataclass(frozen=True, kw_only=True)
class _AuditedSync(Sync):
    """Each round takes up a newly promoted model, and leaves a record."""

    parts: Parts

    async def run_round(self, now: datetime) -> Round:
        try:
            await self.parts.follow_model()
        except UnavailableError as error:
            structlog.get_logger().error("part_down", part="chosen_model", reason=error.reason)
        result = await super().run_round(now)
        outcome = next((error.reason for error in result.failures.values()), "OK")
        await asyncio.to_thread(self.parts.shared(Auditor).record_command, self.tenant, "Sync", outcome)
        return result


@asynccontextmanager
async def open_sync(parts: Parts) -> AsyncIterator[Sync]:
    settings = parts.settings.sync
    if settings.write and not load_profile(settings.profile).priority_writable:
        raise InvalidInputError(
            "WRITE_NOT_SUPPORTED", "This profile's EHR does not take a priority. Leave out --write."
        )
    async with AsyncExitStack() as stack:
        connector = await stack.enter_async_context(aclosing(Connector(settings, zone=parts.settings.clock.zone)))
        source, alerts = connector.client.base, None
        if settings.webhook_url and settings.webhook_secret:
            webhook = Webhook(settings.webhook_url, settings.webhook_secret.get_secret_value())
            stack.push_async_callback(webhook.aclose)
            alerts = Alerts(
                AlertStore(parts.db, settings.tenant, source),
                webhook.send,
                source,
                escalate_after=timedelta(minutes=settings.escalate_minutes),
                backlog_after=timedelta(minutes=settings.backlog_minutes),
            )
        writer = PriorityWriter(connector.client) if settings.write else None
        yield _AuditedSync(connector, parts.triage, alerts, writer, settings.tenant, parts=parts)


class SyncReporter:
    """Metrics and one log line a round: counts and reason codes only."""

    def __init__(self, metrics: Metrics) -> None:
        self._metrics = metrics
        self._last_success = metrics.gauge(
            "sync_last_success_timestamp_seconds", "When the inbox was last pulled and sorted."
        )
        self._pending = metrics.gauge("alerts_pending", "Alerts not yet delivered.")
        self._delivered = metrics.counter("alerts_delivered", "Alerts that the webhook accepted.")
        self._undelivered = metrics.counter("alert_failures", "Deliveries that failed, and will be tried again.")
        self._failures = metrics.counter("sync_failures", "Rounds in which a stage failed.", "stage")
        self._writes = metrics.counter("sync_writes", "Attempts to set a Task's priority.", "outcome")
        for stage in ("pull", "alert", "write"):
            self._failures.labels(stage)

    def report(self, result: Round) -> None:
        log, counts, inbox = structlog.get_logger(), result.counts, result.inbox
        self._pending.set(counts["alerts_pending"])
        self._undelivered.inc(counts["alerts_pending"])
        self._delivered.inc(counts["alerts_delivered"])
        for outcome in ("written", "conflict"):
            self._writes.labels(outcome).inc(counts[outcome])
        for stage, error in result.failures.items():
            self._failures.labels(stage).inc()
            log.error("sync_failed", stage=stage, reason=error.reason, detail=str(error))
        if inbox:
            self._last_success.set(inbox.as_of.timestamp())
            self._metrics.record_sort(inbox)
            emergencies = sum(item.assessment.level.is_emergency for item in inbox.items)
            troubles = sorted({warning.code for warning in inbox.warnings} | inbox.effort.faults)
            log.info("synced", items=len(inbox.items), emergencies=emergencies, warnings=troubles, **counts)
