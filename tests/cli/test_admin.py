# ruff: noqa: F811
import json
from datetime import UTC, datetime, timedelta

import pytest
from tests.postgres import postgres, store_settings  # noqa: F401
from typer.testing import CliRunner

from inbox_triage.cli.main import app
from inbox_triage.inbox.errors import TriageError, UnavailableError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.server.access.keys import KeyFile
from inbox_triage.store.audit import AuditTrail, Event, Search, thread_digest
from inbox_triage.store.database import Database
from inbox_triage.store.marks import MarkStore
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.audit import audit

THREAD = ThreadKey("ehr", "p1", "m1")


def admin(settings, *arguments):
    environment = {
        "INBOX_TRIAGE_STORE__DATA_DIR": str(settings.data_dir),
        "INBOX_TRIAGE_STORE__URL": settings.url and settings.url.get_secret_value(),
    }
    result = CliRunner().invoke(app, ["admin", *map(str, arguments)], env=environment, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def ago(days):
    return datetime.now(UTC) - timedelta(days=days)


def override(db, tenant="default", key=THREAD, days=0):
    mark = Mark(key, MarkKind.OVERRIDE, "dr-lee", ago(days), frozenset({"seen"}), Level(2), "Known aneurysm.")
    MarkStore(db).add(tenant, mark, text="My back hurts.", chart_facts=["age 70"])


def test_keys_are_added_listed_and_revoked_and_the_trail_knows(tmp_path, monkeypatch):
    settings, file = StoreSettings(data_dir=tmp_path / "data"), tmp_path / "keys.json"
    with pytest.raises(TriageError, match="AUTH__KEYS_FILE"):
        admin(settings, "keys", "list")
    monkeypatch.setenv("INBOX_TRIAGE_AUTH__KEYS_FILE", str(file))
    secret = admin(settings, "keys", "add", "ehr", "--role", "integration", "--days", 30).strip()
    assert KeyFile(file).caller(secret).roles == {"integration"}
    assert "ehr" in admin(settings, "keys", "list")
    with pytest.raises(TriageError, match="already"):
        admin(settings, "keys", "add", "ehr", "--role", "admin")
    admin(settings, "keys", "revoke", "ehr")
    assert not KeyFile(file).by_hash()
    trail = admin(settings, "audit", "--format", "json").splitlines()
    assert [json.loads(line)["action"] for line in trail] == ["RevokeKey:ehr", "AddKey:ehr"]


def test_the_trail_is_searched_and_its_text_stays_text(tmp_path):
    settings = StoreSettings(data_dir=tmp_path / "data")
    AuditTrail(Database(settings)).append(
        [
            Event("default", "=cmd()\x1b[2J", "ReadThread", threads=(thread_digest(THREAD),), at=ago(3)),
            Event("default", "ehr", "SortInbox"),
            Event("north", "dr-ito", "ReadThread", threads=(thread_digest(THREAD),)),
        ]
    )
    (row,) = admin(settings, "audit", "--thread", *THREAD, "--format", "csv").splitlines()[1:]
    assert ",'=cmd()" in row
    table = admin(settings, "audit", "--before", ago(1).isoformat())
    assert "ReadThread" in table and "SortInbox" not in table and "\x1b" not in table


def test_the_database_refuses_to_rewrite_history_and_retention_takes_only_the_old(store_settings):
    db = Database(store_settings)
    trail = AuditTrail(db)
    trail.append(
        [Event(tenant, "ehr", "SortInbox", at=ago(days)) for tenant in ("default", "north") for days in (1, 400)]
    )
    for statement in (audit.update().values(subject="another"), audit.delete()):
        with pytest.raises(UnavailableError), db.transaction() as connection:
            connection.execute(statement)
    recent = THREAD._replace(id="m2")
    override(db, days=400), override(db, key=recent), override(db, "north", days=400)
    with pytest.raises(TriageError, match="90 days"):
        admin(store_settings, "prune", "--audit-days", 30)

    admin(store_settings, "prune", "--audit-days", 365, "--text-days", 365)
    assert [len(list(trail.find(Search(tenant, "ehr"), 9))) for tenant in ("default", "north")] == [1, 2]
    marks = MarkStore(db)
    assert [(mark.level, mark.reason) for mark in marks.current("default", [THREAD])] == [(2, "")]
    assert [len(marks.corrections(tenant)) for tenant in ("default", "north")] == [1, 1]


def test_a_backup_restores_into_either_database(store_settings, postgres, tmp_path):
    other = StoreSettings(data_dir=tmp_path / "other", url=None if store_settings.url else postgres.new_database())
    db = Database(store_settings)
    override(db)
    AuditTrail(db).append([Event("default", "dr-lee", "ReadThread", threads=(thread_digest(THREAD),))])
    (store_settings.data_dir / "models" / "tuned").mkdir(parents=True)
    admin(store_settings, "backup", tmp_path / "backup")
    assert [path.stat().st_mode & 0o077 for path in (tmp_path / "backup", tmp_path / "backup/store.db")] == [0, 0]

    admin(other, "restore", tmp_path / "backup")
    restored = Database(other)
    assert MarkStore(restored).current("default", [THREAD]) == MarkStore(db).current("default", [THREAD]) != []
    assert "dr-lee" in admin(other, "audit", "--thread", *THREAD)
    assert (other.data_dir / "models" / "tuned").is_dir()
    override(restored)
    for command, complaint in (("restore", "empty database"), ("backup", "exists already")):
        with pytest.raises(TriageError, match=complaint):
            admin(other, command, tmp_path / "backup")
    assert len(MarkStore(Database(other)).history("default", THREAD)) == 2
