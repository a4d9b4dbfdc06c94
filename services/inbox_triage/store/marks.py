"""Claims, handled marks and overrides, with who made and ended each, and when."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Row, Update, and_, func, or_, select

from inbox_triage.inbox.errors import ConflictError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.store.database import Database, insert
from inbox_triage.store.tables.marks import marks

_KEYS_PER_QUERY = 10_000
_MARK = [marks.c[name] for name in ("thread", "kind", "author", "at", "seen", "level", "reason")]


class PastMark(NamedTuple):
    mark: Mark
    removed_by: str | None
    removed_at: datetime | None


class Correction(NamedTuple):
    """An override as a lesson: what the model read, what it said, and what the clinician said."""

    text: str
    chart_facts: tuple[str, ...]
    model_level: Level | None
    level: Level


class MarkStore:
    def __init__(self, db: Database, claim_lasts: timedelta = timedelta(hours=4)) -> None:
        self._db = db
        self._claim_lasts = claim_lasts

    def add(
        self,
        tenant: str,
        mark: Mark,
        *,
        text: str = "",
        chart_facts: Sequence[str] = (),
        model_level: Level | None = None,
    ) -> None:
        """Record a mark. Handled marks add up, since each closes its own messages; an override ends the one before.

        What the model read is kept for overrides alone, to learn from.
        """
        if mark.kind is MarkKind.CLAIM:
            self.claim(tenant, mark)
            return
        row = self._row(tenant, mark)
        with self._db.transaction() as connection:
            if mark.kind is MarkKind.OVERRIDE:
                connection.execute(_end(tenant, row["thread"], mark.kind, mark.author, mark.at))
                row |= {"text": text, "chart_facts": list(chart_facts), "model_level": model_level and int(model_level)}
            connection.execute(marks.insert(), row)

    def claim(self, tenant: str, mark: Mark) -> None:
        """Take a thread, or renew one's own claim. A unique index lets only one of two claimants win."""
        row = self._row(tenant, mark)
        free = or_(marks.c.author == mark.author, marks.c.at <= mark.at - self._claim_lasts)
        with self._db.transaction() as connection:
            connection.execute(_end(tenant, row["thread"], MarkKind.CLAIM, mark.author, mark.at).where(free))
            take = insert(connection, marks).on_conflict_do_nothing().returning(marks.c.id)
            if connection.execute(take, row).first() is None:
                raise ConflictError("ALREADY_CLAIMED", "Someone else is working on this thread.")

    def remove(self, tenant: str, key: ThreadKey, kind: MarkKind, author: str, at: datetime) -> bool:
        """End the thread's latest mark of one kind, and say whether there was one."""
        thread = self._thread(key)
        latest = select(func.max(marks.c.id)).where(
            _in_force(tenant), marks.c.thread == thread, marks.c.kind == kind.value
        )
        end = _end(tenant, thread, kind, author, at).where(marks.c.id == latest.correlate(None).scalar_subquery())
        with self._db.transaction() as connection:
            return connection.execute(end).rowcount > 0

    def current(self, tenant: str, keys: Collection[ThreadKey], now: datetime | None = None) -> list[Mark]:
        """The marks in force, oldest first. `now` decides which claims have lapsed."""
        threads = {self._thread(key): key for key in keys}
        lapsed = and_(marks.c.kind == MarkKind.CLAIM, marks.c.at <= (now or datetime.now(UTC)) - self._claim_lasts)
        query = select(*_MARK).where(_in_force(tenant), ~lapsed).order_by(marks.c.id)
        hashes = list(threads)
        with self._db.reading() as connection:
            found = [
                _mark(threads[row.thread], row)
                for start in range(0, len(hashes), _KEYS_PER_QUERY)
                for row in connection.execute(query.where(marks.c.thread.in_(hashes[start : start + _KEYS_PER_QUERY])))
            ]
        return sorted(found, key=lambda mark: mark.at)

    def history(self, tenant: str, key: ThreadKey) -> list[PastMark]:
        """Every mark that the thread ever had, oldest first."""
        query = select(marks).where(marks.c.tenant == tenant, marks.c.thread == self._thread(key)).order_by(marks.c.id)
        with self._db.reading() as connection:
            return [PastMark(_mark(key, row), row.removed_by, row.removed_at) for row in connection.execute(query)]

    def corrections(self, tenant: str) -> list[Correction]:
        """The overrides that no one has withdrawn or replaced."""
        query = select(marks).where(_in_force(tenant), marks.c.text != "", marks.c.level.is_not(None))
        with self._db.reading() as connection:
            return [
                Correction(
                    row.text, tuple(row.chart_facts), row.model_level and Level(row.model_level), Level(row.level)
                )
                for row in connection.execute(query.order_by(marks.c.id))
            ]

    def _thread(self, key: ThreadKey) -> str:
        return self._db.keyed_hash("thread", f"{len(key.source)}:{len(key.patient)}:{''.join(key)}")

    def _row(self, tenant: str, mark: Mark) -> dict[str, Any]:
        return {
            "tenant": tenant,
            "thread": self._thread(mark.key),
            "kind": mark.kind.value,
            "author": mark.author,
            "at": mark.at,
            "seen": " ".join(sorted(mark.seen)),
            "level": mark.level and int(mark.level),
            "reason": mark.reason,
        }


def _in_force(tenant: str) -> ColumnElement[bool]:
    return and_(marks.c.tenant == tenant, marks.c.removed_at.is_(None))


def _end(tenant: str, thread: str, kind: MarkKind, author: str, at: datetime) -> Update:
    chosen = marks.update().where(_in_force(tenant), marks.c.thread == thread, marks.c.kind == kind.value)
    return chosen.values(removed_by=author, removed_at=at)


def _mark(key: ThreadKey, row: Row[*tuple[Any, ...]]) -> Mark:
    level = row.level and Level(row.level)
    return Mark(key, MarkKind(row.kind), row.author, row.at, frozenset(row.seen.split()), level, row.reason)
