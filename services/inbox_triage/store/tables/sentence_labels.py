"""Clinicians' sentence labels. `content` and `author` are keyed hashes; no text is kept."""

from sqlalchemy import JSON, Column, Table, Text

from inbox_triage.store.tables import Instant, metadata

sentence_labels = Table(
    "sentence_labels",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("content", Text, primary_key=True),
    Column("author", Text, primary_key=True),
    Column("at", Instant, nullable=False),
    Column("labels", JSON, nullable=False),
    Column("lengths", JSON, nullable=False),
    Column("weights", JSON, nullable=False),
)
