"""Alerts that wait for delivery, and what has been alerted on."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "alerts",
        sa.Column("tenant", sa.Text, primary_key=True),
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("body", sa.Text),
        sa.Column("delivered_at", sa.DateTime(timezone=True)),
    )
    waiting = sa.text("body IS NOT NULL")
    op.create_index("alerts_waiting", "alerts", ["tenant", "source"], sqlite_where=waiting, postgresql_where=waiting)
