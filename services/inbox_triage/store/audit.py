"""The audit trail: who did what, under which model, rules and settings."""

import hashlib
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import select

from inbox_triage.inbox.marks import ThreadKey
from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.audit import audit


class Event(msgspec.Struct, frozen=True):
    """`input_hash` and `threads` are SHA-256 digests until the trail stores them, and keyed hashes from then on."""

    tenant: str
    subject: str
    action: str
    outcome: str = "OK"
    request_id: str = ""
    input_hash: str = ""
    threads: tuple[str, ...] = ()
    model_version: str = ""
    rules_version: str = ""
    settings_version: str = ""
    at: datetime = msgspec.field(default_factory=lambda: datetime.now(UTC))
    id: str = msgspec.field(default_factory=lambda: uuid.uuid4().hex)


@dataclass(frozen=True, slots=True)
class Search:
    """An empty field matches everything."""

    tenant: str
    subject: str = ""
    action: str = ""
    request_id: str = ""
    since: datetime | None = None
    before: datetime | None = None
    thread: ThreadKey | None = None
    input: bytes | None = None


def thread_digest(key: ThreadKey) -> str:
    return hashlib.sha256(ascii(tuple(key)).encode()).hexdigest()


class AuditTrail:
    def __init__(self, db: Database) -> None:
        self._db = db

    def append(self, events: Sequence[Event]) -> None:
        """An event that is already there is skipped, so a retry is safe."""
        rows = [self._row(event) for event in events]
        with self._db.transaction() as connection:
            connection.execute(insert(connection, audit).on_conflict_do_nothing(), rows)

    def find(self, search: Search, limit: int) -> Iterator[Event]:
        """Newest first."""
        query = select(audit).where(audit.c.tenant == search.tenant).order_by(audit.c.at.desc()).limit(limit)
        for name in ("subject", "action", "request_id"):
            if value := getattr(search, name):
                query = query.where(audit.c[name] == value)
        if search.since:
            query = query.where(audit.c.at >= search.since)
        if search.before:
            query = query.where(audit.c.at < search.before)
        if search.thread:
            query = query.where(audit.c.threads.contains(self._keyed(search.tenant, thread_digest(search.thread))))
        if search.input is not None:
            digest = hashlib.sha256(search.input).hexdigest()
            query = query.where(audit.c.input_hash == self._keyed(search.tenant, digest))
        with self._db.reading() as connection:
            for row in connection.execute(query):
                fields: dict[str, Any] = row._asdict() | {"threads": tuple(row.threads.split())}
                yield Event(**fields)

    def _row(self, event: Event) -> dict[str, Any]:
        return msgspec.structs.asdict(event) | {
            "input_hash": event.input_hash and self._keyed(event.tenant, event.input_hash),
            "threads": " ".join(self._keyed(event.tenant, thread) for thread in event.threads),
        }

    def _keyed(self, tenant: str, digest: str) -> str:
        return self._db.keyed_hash("audit", f"{tenant}\0{digest}")
