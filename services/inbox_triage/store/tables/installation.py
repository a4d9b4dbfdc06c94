"""Facts about the installation as a whole."""

from sqlalchemy import Column, Table, Text

from inbox_triage.store.tables import metadata

installation = Table(
    "installation",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)
