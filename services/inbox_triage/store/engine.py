"""Connections to SQLite or PostgreSQL that are private, durable and quick to give up."""

import sqlite3
import time
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.store.settings import StoreSettings


def open_engine(settings: StoreSettings) -> Engine:
    if settings.url is None:
        return _sqlite(settings.data_dir / "store.db", settings)
    try:
        url = make_url(settings.url.get_secret_value())
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    if url.get_backend_name() in ("postgresql", "postgres"):
        return _postgresql(url, settings)
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return _sqlite(Path(url.database), settings)
    raise UnavailableError("STORE_MISCONFIGURED", "The store's URL must be postgresql://... or sqlite:///FILE.")


def _postgresql(url: URL, settings: StoreSettings) -> Engine:
    milliseconds = int(settings.statement_timeout_seconds * 1000)
    options = f"-c statement_timeout={milliseconds} -c synchronous_commit=on {url.query.get('options', '')}"
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"),
            hide_parameters=True,
            pool_pre_ping=True,
            pool_timeout=settings.connect_timeout_seconds,
            connect_args={
                "connect_timeout": settings.connect_timeout_seconds,
                "tcp_user_timeout": milliseconds,
                "options": options,
            },
        )
    except ImportError:
        raise UnavailableError(
            "STORE_MISCONFIGURED", "PostgreSQL needs: pip install 'inbox-triage[postgres]'"
        ) from None


def _sqlite(file: Path, settings: StoreSettings) -> Engine:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not file.exists():
        file.touch(mode=0o600)  # SQLite gives its journal files the same mode.
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        hide_parameters=True,
        pool_timeout=settings.statement_timeout_seconds,
        connect_args={"timeout": settings.statement_timeout_seconds, "isolation_level": None},
    )

    @event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _: Any) -> None:
        _use_write_ahead_log(connection, give_up=time.monotonic() + settings.statement_timeout_seconds)
        connection.execute("PRAGMA synchronous=FULL")
        connection.execute("PRAGMA foreign_keys=ON")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A writer takes its lock first: SQLite fails, and does not wait, when a reader turns into a writer.
        reading = connection.get_execution_options().get("reading")
        connection.exec_driver_sql("BEGIN" if reading else "BEGIN IMMEDIATE")

    return engine


def _use_write_ahead_log(connection: sqlite3.Connection, give_up: float) -> None:
    """The switch ignores the busy timeout, so two processes that open a new file together must take turns."""
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)
        else:
            return
