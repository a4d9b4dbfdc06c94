"""Clinicians' marks. A row is ended, never deleted; `thread` is a keyed hash of source, patient and id."""

from sqlalchemy import JSON, Column, Index, Integer, Table, Text, text

from inbox_triage.store.tables import FreeText, Instant, RowNumber, metadata

_HELD = text("kind = 'claim' AND removed_at IS NULL")

marks = Table(
    "marks",
    metadata,
    Column("id", RowNumber, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("thread", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("author", FreeText, nullable=False),
    Column("at", Instant, nullable=False),
    Column("seen", Text, nullable=False),
    Column("level", Integer),
    Column("reason", FreeText, nullable=False),
    Column("removed_by", FreeText),
    Column("removed_at", Instant),
    Column("text", FreeText),
    Column("chart_facts", JSON),
    Column("model_level", Integer),
    Index("marks_by_thread", "tenant", "thread"),
    Index("marks_one_claim", "tenant", "thread", unique=True, sqlite_where=_HELD, postgresql_where=_HELD),
)
