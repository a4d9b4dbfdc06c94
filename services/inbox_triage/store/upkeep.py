"""Retention, backup and restore."""

import pkgutil
import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from importlib import import_module
from pathlib import Path

from sqlalchemy import Connection, Table, func, select

from inbox_triage.inbox.errors import ConflictError, InvalidInputError
from inbox_triage.store import tables
from inbox_triage.store.database import Database
from inbox_triage.store.settings import StoreSettings
from inbox_triage.store.tables.arena import battles, grades, reviews, votes
from inbox_triage.store.tables.audit import audit
from inbox_triage.store.tables.installation import installation
from inbox_triage.store.tables.marks import marks

FEWEST_AUDIT_DAYS = 90
_ROWS_AT_ONCE = 1000


def prune_audit(db: Database, tenant: str, days: int) -> int:
    if days < FEWEST_AUDIT_DAYS:
        raise InvalidInputError("RETENTION_TOO_SHORT", f"Audit records are kept for {FEWEST_AUDIT_DAYS} days at least.")
    with db.transaction() as connection:
        _take_your_time(connection)
        return connection.execute(audit.delete().where(audit.c.tenant == tenant, audit.c.at < _ago(days))).rowcount


def erase_text(db: Database, tenant: str, days: int) -> int:
    """Erase old patient text, and count the rows that held it. Marks stay in force, and votes and verdicts count."""
    cutoff = _ago(days)
    old = {table: (table.c.tenant == tenant) & (table.c.at < cutoff) for table in (marks, battles, votes, reviews)}
    old_reviews = select(reviews.c.id).where(old[reviews])
    statements = [
        marks.update()
        .where(old[marks], (marks.c.text != "") | (marks.c.reason != ""))
        .values(text="", chart_facts=[], reason=""),
        battles.delete().where(old[battles]),
        votes.update().where(old[votes], votes.c.reason != "").values(reason=""),
        grades.delete().where(grades.c.review.in_(old_reviews), ~grades.c.dangerous),
        grades.update().where(grades.c.review.in_(old_reviews), grades.c.reason != "").values(reason=""),
        reviews.update().where(old[reviews], reviews.c.outputs != "[]").values(outputs="[]"),
    ]
    with db.transaction() as connection:
        _take_your_time(connection)
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql("PRAGMA secure_delete=ON")
        return sum(connection.execute(statement).rowcount for statement in statements)


def back_up(db: Database, folder: Path) -> int:
    """Copy one moment of a live store, and the site's models, into a new private folder. Returns the rows copied.

    The copy is a SQLite data folder whichever database it came from, and appears only once it is whole.
    """
    if folder.exists():
        raise ConflictError("BACKUP_EXISTS", "The backup's folder exists already. Name a new one.")
    with tempfile.TemporaryDirectory(dir=folder.parent, suffix=".part") as draft:
        rows = _copy(db, Database(StoreSettings(data_dir=Path(draft))))
        _copy_models(db.settings.data_dir, Path(draft))
        Path(draft).rename(folder)
    return rows


def restore(folder: Path, settings: StoreSettings) -> int:
    """Fill an empty store from a backup. It is read through a copy, since opening an older one migrates it."""
    if not (folder / "store.db").is_file():
        raise InvalidInputError("NOT_A_BACKUP", "This folder was not made by `admin backup`.")
    settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=settings.data_dir) as scratch:
        shutil.copy(folder / "store.db", scratch)
        source = Database(StoreSettings(data_dir=Path(scratch), secret_key=settings.secret_key))
        rows = _copy(source, Database(settings))
        source.close()
    _copy_models(folder, settings.data_dir)
    return rows


def _copy(source: Database, target: Database) -> int:
    """The installation's key goes with the rows, since their hashes mean nothing without it."""
    try:
        with source.reading() as reading, target.transaction() as writing:
            if reading.dialect.name == "postgresql":
                reading.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            _take_your_time(reading)
            writing.execute(installation.delete())
            if any(writing.execute(select(table).limit(1)).first() for table in _all_tables()):
                raise ConflictError("STORE_NOT_EMPTY", "A backup is restored only into an empty database.")
            return sum(_copy_table(table, reading, writing) for table in _all_tables())
    finally:
        target.close()


def _copy_table(table: Table, reading: Connection, writing: Connection) -> int:
    count = 0
    for rows in reading.execute(select(table).execution_options(yield_per=_ROWS_AT_ONCE)).mappings().partitions():
        writing.execute(table.insert(), [dict(row) for row in rows])
        count += len(rows)
    if count and (number := table.autoincrement_column) is not None and writing.dialect.name == "postgresql":
        writing.execute(select(func.setval(func.pg_get_serial_sequence(table.name, number.name), func.max(number))))
    return count


def _copy_models(source: Path, target: Path) -> None:
    if (source / "models").is_dir():
        shutil.copytree(source / "models", target / "models", dirs_exist_ok=True)


def _all_tables() -> list[Table]:
    for module in pkgutil.iter_modules(tables.__path__, f"{tables.__name__}."):
        import_module(module.name)
    return tables.metadata.sorted_tables


def _take_your_time(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("SET LOCAL statement_timeout = 0")


def _ago(days: int) -> datetime:
    return datetime.now(UTC) - timedelta(days=days)
