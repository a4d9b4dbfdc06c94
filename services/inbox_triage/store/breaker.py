"""Keeps a dead or frozen database from holding up the work that can go on without it."""

import threading
import time
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from sqlalchemy import select

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.marks import Mark, ThreadKey
from inbox_triage.store.database import Database
from inbox_triage.store.marks import MarkStore

Result = TypeVar("Result")

_PROBE_EVERY_SECONDS = 0.25
# One failed statement need not mean a dead database, so callers wait this long for the first probe's word.
_DOUBT_SECONDS = 0.1


class StoreBreaker:
    """After one failure every attempt fails at once, until a query in the background succeeds."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="store")
        self._lock = threading.Lock()
        self._up, self._stopped = threading.Event(), threading.Event()
        self._up.set()
        self._fault = ("STORE_UNAVAILABLE", "The database did not answer in time.")
        self._doubt_ends = 0.0

    def attempt(self, work: Callable[[], Result]) -> Result:
        """`work` must be safe to abandon. A frozen server trips none of the driver's timeouts, so we keep our own."""
        if not self._up.wait(self._doubt_ends - time.monotonic()):
            raise UnavailableError(*self._fault)
        started = self._threads.submit(work)
        try:
            return started.result(self._db.settings.statement_timeout_seconds)
        except TimeoutError:
            started.cancel()
            self._trip("STORE_UNAVAILABLE", "The database did not answer in time.")
        except UnavailableError as error:
            self._trip(error.reason, str(error))
        raise UnavailableError(*self._fault)

    def ping(self) -> None:
        """Ask the database itself, past the breaker."""
        with self._db.reading() as connection:
            connection.execute(select(1))

    def stop(self) -> None:
        self._stopped.set()
        self._threads.shutdown(wait=False)

    def _trip(self, reason: str, message: str) -> None:
        with self._lock:
            self._fault = (reason, message)
            if self._up.is_set():
                self._doubt_ends = time.monotonic() + _DOUBT_SECONDS
                self._up.clear()
                threading.Thread(target=self._recover, name="store-probe", daemon=True).start()

    def _recover(self) -> None:
        while not self._stopped.is_set():
            with suppress(UnavailableError):
                self.ping()
                self._up.set()
                return
            self._stopped.wait(_PROBE_EVERY_SECONDS)


class GuardedMarks:
    """The marks as a sort reads them."""

    def __init__(self, marks: MarkStore, breaker: StoreBreaker) -> None:
        self._marks = marks
        self._breaker = breaker

    def current(self, tenant: str, keys: Collection[ThreadKey]) -> list[Mark]:
        return self._breaker.attempt(lambda: self._marks.current(tenant, keys))
