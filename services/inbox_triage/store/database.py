"""The one door to the database."""

import hmac
import secrets
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection, Engine, Table, select
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import SQLAlchemyError

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.store.engine import open_engine
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.installation import installation

_MIGRATION_LOCK = 0x1B0C_7A1A
# Alembic keeps the running migration in module globals.
_alembic_lock = threading.Lock()


class _Opened(NamedTuple):
    engine: Engine
    secret_key: bytes


class Database:
    """Connects and migrates on first use, so a server starts, and sorts, while its database is down.

    Every method blocks: call it from a worker thread. Every failure is an `UnavailableError` that quotes no data.
    """

    def __init__(self, settings: StoreSettings) -> None:
        self.settings = settings
        self._opened: _Opened | None = None
        self._opening = threading.Lock()

    def transaction(self) -> AbstractContextManager[Connection]:
        """Commit, durably, when the block ends; roll back if it raises."""
        return self._connect(reading=False)

    def reading(self) -> AbstractContextManager[Connection]:
        """For blocks that only read. They neither wait for a writer nor hold one up."""
        return self._connect(reading=True)

    def keyed_hash(self, purpose: str, text: str) -> str:
        """A stand-in for `text` that is stable in this installation and cannot be tried by guessing without its key."""
        message = f"{purpose}\0{text}".encode(errors="backslashreplace")
        return hmac.digest(self._open().secret_key, message, "sha256")[:16].hex()

    def close(self) -> None:
        if self._opened:
            self._opened.engine.dispose()

    @contextmanager
    def _connect(self, *, reading: bool) -> Iterator[Connection]:
        engine = self._open().engine
        try:
            with engine.connect().execution_options(reading=reading) as connection, connection.begin():
                yield connection
        except SQLAlchemyError as error:
            raise _unavailable(error) from None

    def _open(self) -> _Opened:
        if self._opened:
            return self._opened
        if not self._opening.acquire(timeout=self.settings.statement_timeout_seconds):
            raise _unavailable(TimeoutError())
        try:
            self._opened = self._opened or _prepare(self.settings)
        except (SQLAlchemyError, OSError) as error:
            raise _unavailable(error) from None
        finally:
            self._opening.release()
        return self._opened


def insert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update` on either database."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _unavailable(error: Exception) -> UnavailableError:
    """Name only the kind of failure: a driver's own text can quote a row or a password."""
    cause = getattr(error, "orig", None) or error
    kind = getattr(cause, "sqlite_errorname", None) or type(cause).__name__
    return UnavailableError("STORE_UNAVAILABLE", f"The database is not available ({kind}).")


def _prepare(settings: StoreSettings) -> _Opened:
    engine = open_engine(settings)
    try:
        with engine.begin() as connection:
            _migrate(connection)
            return _Opened(engine, _secret_key(connection, settings))
    except BaseException:
        engine.dispose()
        raise


def _migrate(connection: Connection) -> None:
    """Replicas take turns: by an advisory lock on PostgreSQL, and by the write lock on SQLite."""
    from alembic import command, config, util

    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
    alembic = config.Config(attributes={"connection": connection})
    alembic.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    try:
        with _alembic_lock:
            command.upgrade(alembic, "heads")
    except util.CommandError:
        raise UnavailableError("STORE_TOO_NEW", "A newer version of inbox-triage has migrated this database.") from None


def _secret_key(connection: Connection, settings: StoreSettings) -> bytes:
    """Refuse a changed key, under which every mark would seem gone and every voter new."""
    stored = {row.name: row.value for row in connection.execute(select(installation))}
    if settings.secret_key:
        key = settings.secret_key.get_secret_value()
    else:
        key = stored.get("secret_key") or secrets.token_hex(32)
    check = hmac.digest(key.encode(), b"key check", "sha256").hex()
    if "key_check" not in stored:
        values = {"key_check": check} | ({} if settings.secret_key else {"secret_key": key})
        connection.execute(installation.insert(), [{"name": name, "value": value} for name, value in values.items()])
    elif stored["key_check"] != check:
        raise UnavailableError(
            "STORE_KEY_CHANGED", "The store's secret key is not the one this database was made with."
        )
    return key.encode()
