"""Who did what. Triggers refuse any change to a row, and its deletion within 90 days. Hashes are keyed."""

from sqlalchemy import Column, Index, Table, Text

from inbox_triage.store.tables import FreeText, Instant, metadata

audit = Table(
    "audit",
    metadata,
    Column("id", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("tenant", Text, nullable=False),
    Column("subject", FreeText, nullable=False),
    Column("action", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("input_hash", Text, nullable=False),
    Column("threads", Text, nullable=False),
    Column("model_version", Text, nullable=False),
    Column("rules_version", Text, nullable=False),
    Column("settings_version", Text, nullable=False),
    Index("audit_by_time", "tenant", "at"),
)
