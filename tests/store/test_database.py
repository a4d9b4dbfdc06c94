import importlib
import pkgutil
import stat
import subprocess
import sys
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.store import tables
from inbox_triage.store.database import Database
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.installation import installation

REPLICA = """
import sys, alembic.command
from inbox_triage.store.database import Database, StoreSettings
db = Database(StoreSettings(data_dir=sys.argv[1], url=sys.argv[2] or None, statement_timeout_seconds=30))
print(flush=True)
input()
print(db.keyed_hash("voter", "a"))
"""


def test_the_default_file_is_private_durable_and_made_on_first_use(tmp_path):
    db = Database(StoreSettings(data_dir=tmp_path / "data"))
    assert not (tmp_path / "data").exists()
    with db.reading() as connection:
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2
    assert stat.S_IMODE((tmp_path / "data").stat().st_mode) == 0o700
    assert {stat.S_IMODE(file.stat().st_mode) for file in (tmp_path / "data").iterdir()} == {0o600}


def test_the_migrations_build_the_tables_that_the_code_expects(store_settings):
    for module in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        importlib.import_module(module.name)
    with Database(store_settings).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_replicas_that_start_together_share_one_schema_and_one_key(store_settings):
    url = store_settings.url.get_secret_value() if store_settings.url else ""
    command = [sys.executable, "-c", REPLICA, store_settings.data_dir, url]
    replicas = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(2)]
    for replica in replicas:
        replica.stdout.readline()
    for replica in replicas:
        replica.stdin.write(b"\n")
    hashes = {replica.communicate()[0].decode().strip() for replica in replicas}
    assert hashes == {Database(store_settings).keyed_hash("voter", "a")}


def test_a_failure_rolls_back_and_quotes_no_data(store_settings):
    db = Database(store_settings)
    with pytest.raises(UnavailableError) as failure, db.transaction() as connection:
        for _ in range(2):
            connection.execute(installation.insert(), {"name": "chest pain", "value": "chest pain"})
    assert "chest" not in str(failure.value)
    assert failure.value.__suppress_context__
    with db.reading() as connection:
        assert "chest pain" not in connection.scalars(select(installation.c.name)).all()


def test_it_fails_quickly_while_postgresql_is_down_and_recovers_by_itself(postgres):
    settings = StoreSettings(url=postgres.new_database())
    used, fresh = Database(settings), Database(settings)
    used.keyed_hash("voter", "a")
    postgres.stop()
    started = time.monotonic()
    for db in (used, fresh):
        with pytest.raises(UnavailableError), db.transaction():
            pass
    assert time.monotonic() - started < 4 * settings.connect_timeout_seconds
    postgres.start()
    for db in (used, fresh):
        with db.reading() as connection:
            assert connection.scalar(select(1)) == 1


def test_a_slow_statement_is_cut_off(postgres):
    db = Database(StoreSettings(url=postgres.new_database(), statement_timeout_seconds=0.5))
    with pytest.raises(UnavailableError, match="QueryCanceled"), db.reading() as connection:
        connection.exec_driver_sql("SELECT pg_sleep(30)")


def test_hashes_differ_by_purpose_and_installation(tmp_path):
    one, other = (Database(StoreSettings(data_dir=tmp_path / name)) for name in "ab")
    assert len({one.keyed_hash("voter", "x"), one.keyed_hash("thread", "x"), other.keyed_hash("voter", "x")}) == 3


@pytest.mark.parametrize("later_key", [None, "b" * 32])
def test_a_configured_key_is_not_stored_and_cannot_change_unnoticed(tmp_path, later_key):
    with Database(StoreSettings(data_dir=tmp_path, secret_key="a" * 32)).reading() as connection:
        assert connection.scalars(select(installation.c.name)).all() == ["key_check"]
    with pytest.raises(UnavailableError, match="secret key"):
        Database(StoreSettings(data_dir=tmp_path, secret_key=later_key)).keyed_hash("voter", "a")


@pytest.mark.parametrize("url", ["hunter2", "mysql://me:hunter2@127.0.0.1/x", "sqlite://"])
def test_a_url_that_cannot_work_is_named_without_its_password(url):
    with pytest.raises(UnavailableError, match="must be postgresql") as failure:
        Database(StoreSettings(url=url)).keyed_hash("voter", "a")
    assert "hunter2" not in str(failure.value)
