"""The append-only audit trail."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_TEXTS = (
    "tenant",
    "subject",
    "action",
    "outcome",
    "request_id",
    "input_hash",
    "threads",
    "model_version",
    "rules_version",
    "settings_version",
)
_SQLITE_REFUSAL = "BEGIN SELECT RAISE(ABORT, 'audit is append-only'); END"
_TRIGGERS = {
    "sqlite": [
        f"CREATE TRIGGER audit_no_update BEFORE UPDATE ON audit {_SQLITE_REFUSAL}",
        "CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit "
        f"WHEN OLD.at > datetime('now', '-90 days') {_SQLITE_REFUSAL}",
    ],
    "postgresql": [
        "CREATE FUNCTION audit_refuse() RETURNS trigger LANGUAGE plpgsql "
        "AS $$ BEGIN RAISE EXCEPTION 'audit is append-only'; END $$",
        "CREATE TRIGGER audit_no_update BEFORE UPDATE OR TRUNCATE ON audit EXECUTE FUNCTION audit_refuse()",
        "CREATE TRIGGER audit_no_delete BEFORE DELETE ON audit FOR EACH ROW "
        "WHEN (OLD.at > now() - interval '2160 hours') EXECUTE FUNCTION audit_refuse()",
    ],
}


def upgrade() -> None:
    op.create_table(
        "audit",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in _TEXTS),
    )
    op.create_index("audit_by_time", "audit", ["tenant", "at"])
    for statement in _TRIGGERS[op.get_bind().dialect.name]:
        op.execute(statement)
