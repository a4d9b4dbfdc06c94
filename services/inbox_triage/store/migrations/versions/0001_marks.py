"""The installation's key and clinicians' marks."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "installation",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("value", sa.Text, nullable=False),
    )
    op.create_table(
        "marks",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("tenant", "thread", "kind", "author", "seen", "reason")
        ),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("level", sa.Integer),
        sa.Column("removed_by", sa.Text),
        sa.Column("removed_at", sa.DateTime(timezone=True)),
        sa.Column("text", sa.Text),
        sa.Column("chart_facts", sa.JSON),
        sa.Column("model_level", sa.Integer),
    )
    op.create_index("marks_by_thread", "marks", ["tenant", "thread"])
    held = sa.text("kind = 'claim' AND removed_at IS NULL")
    op.create_index(
        "marks_one_claim", "marks", ["tenant", "thread"], unique=True, sqlite_where=held, postgresql_where=held
    )
