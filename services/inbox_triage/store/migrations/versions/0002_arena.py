"""Battles, votes and safety reviews."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "battles",
        sa.Column("id", sa.Text, primary_key=True),
        *_texts("tenant", "kind", "voter", "topic", "left_model", "right_model", "content"),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("battles_by_voter", "battles", ["tenant", "kind", "voter"])
    op.create_table(
        "votes",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *_texts("tenant", "request", "digest", "kind", "left_model", "right_model", "outcome", "reason", "specialty"),
        sa.Column("battle", sa.Text),
        sa.Column("voter", sa.Text),
        sa.Column("style", sa.JSON),
        sa.Column("years_of_practice", sa.Integer),
        sa.Column("gave_npi", sa.Boolean, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_index("votes_one_a_request", "votes", ["tenant", "request"], unique=True)
    op.create_index("votes_one_a_voter_and_battle", "votes", ["tenant", "battle", "voter"], unique=True)
    op.create_table(
        "reviews",
        sa.Column("id", sa.Text, primary_key=True),
        *_texts("tenant", "model", "version", "outputs"),
        sa.Column("reviewers", sa.Integer, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "grades",
        sa.Column("review", sa.Text, sa.ForeignKey("reviews.id"), primary_key=True),
        sa.Column("output", sa.Integer, primary_key=True),
        sa.Column("reviewer", sa.Text, primary_key=True),
        sa.Column("dangerous", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
    )
