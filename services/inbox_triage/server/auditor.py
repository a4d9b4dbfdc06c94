"""Writes calls and commands to the audit trail, with the versions that were in force."""

import getpass
import os
from contextlib import suppress

import msgspec
import structlog

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.server.parts import Parts
from inbox_triage.store.audit import AuditTrail, Event
from inbox_triage.store.audit_spool import AuditSpool
from inbox_triage.triage.sort import NO_MODEL_VERSION
from inbox_triage.urgency.red_flags import rules_version


class Auditor:
    def __init__(self, parts: Parts) -> None:
        self.spool = AuditSpool(AuditTrail(parts.db), parts.store_breaker, parts.settings.store.data_dir)
        self._scorer = parts.scorer
        self._versions = {"rules_version": rules_version(), "settings_version": parts.settings.version}
        self._lost = parts.metrics.counter("audit_lost", "Audit records that neither the database nor the disk took.")

    def record_command(self, tenant: str, action: str, outcome: str = "OK") -> None:
        """A command on this machine runs as whoever is logged in. It also forwards any records that wait."""
        self.record(Event(tenant, f"system-user:{_system_user()}", action, outcome))
        self.spool.forward()

    def record(self, event: Event) -> None:
        """Blocks until the event is durable. It never fails the call: an unsorted inbox is the greater harm."""
        model = event.model_version or NO_MODEL_VERSION
        with suppress(UnavailableError):
            model = event.model_version or self._scorer.model.version
        event = msgspec.structs.replace(event, model_version=model, **self._versions)
        try:
            self.spool.record(event)
        except OSError:
            self._lost.inc()
            who = {name: getattr(event, name) for name in ("tenant", "subject", "action", "outcome", "request_id")}
            structlog.get_logger().error("audit_lost", **who)


def _system_user() -> str:
    """In a container the user may have a number and no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())
