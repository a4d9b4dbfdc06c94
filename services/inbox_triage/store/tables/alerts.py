"""What `sync` has noticed and still has to deliver. `key` is a hash; `body` is erased on delivery."""

from sqlalchemy import Column, Index, Table, Text, text

from inbox_triage.store.tables import Instant, metadata

_WAITING = text("body IS NOT NULL")

alerts = Table(
    "alerts",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("at", Instant, nullable=False),
    Column("body", Text),
    Column("delivered_at", Instant),
    Index("alerts_waiting", "tenant", "source", sqlite_where=_WAITING, postgresql_where=_WAITING),
)
