"""Decides when to raise the alarm, and keeps at it until the alert is delivered."""

import asyncio
import hashlib
import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.inbox.marks import fingerprint
from inbox_triage.inbox.records import Level, Thread
from inbox_triage.inbox.threads import thread_key
from inbox_triage.store.alerts import AlertStore

Send = Callable[[str, str], Awaitable[bool]]
"""Takes an idempotency key and a body, and says whether the receiver accepted them."""

_MOST_LISTED = 100


@dataclass(frozen=True, slots=True)
class Watched:
    """An open emergency, or an item that needs review."""

    thread: Thread
    level: Level
    needs_review: bool

    def key(self, event: str) -> str:
        """The same through nudges; another when the level changes, or when a closed thread opens again."""
        level = self.level.value if self.level.is_emergency else 0
        return _key(event, *thread_key(self.thread), self.thread.open[0].id, level)

    @property
    def backlog_key(self) -> str:
        """Any new word from the patient takes an item out of the backlog."""
        return _key(self.key("backlog"), *map(fingerprint, self.thread.open))

    def summary(self) -> dict[str, object]:
        """Ids and times only: no text, no name, no chart."""
        return {
            "id": self.thread.id,
            "messageIds": [message.id for message in self.thread.open],
            "level": self.level.value,
            "needsReview": self.needs_review,
            "waitingSince": self.thread.waiting_since.isoformat(),
        }


class Alerts:
    """Delivery is at least once; a repeat has the same key. Without a database, new emergencies still go out."""

    def __init__(
        self, store: AlertStore, send: Send, source: str, *, escalate_after: timedelta, backlog_after: timedelta
    ) -> None:
        self._store = store
        self._send = send
        self._source = source
        self._escalate_after = escalate_after
        self._backlog_after = backlog_after
        self._first_run = _key("first run", source)
        self._unsaved: dict[str, str | None] = {}

    async def notice(self, items: Sequence[Watched], now: datetime) -> None:
        """Queue whatever the open items call for. Raises UnavailableError if the queue is in memory only."""
        keys = [self._first_run, *(key for item in items for key in (item.key("seen"), item.backlog_key))]
        try:
            noted = await asyncio.to_thread(self._store.first_noted, keys)
            await asyncio.to_thread(self._store.note, self._called_for(items, noted, now) | self._unsaved, now)
            self._unsaved = {}
        except UnavailableError:
            for item in items:
                if item.level.is_emergency and not self._is_old(item, now):
                    self._unsaved.setdefault(item.key("emergency"), self._body("emergency", [item], now))
            raise

    async def deliver(self, now: datetime) -> tuple[int, int]:
        """Try everything that waits. Return how many went and how many still wait."""
        waiting = {key: body for key, body in self._unsaved.items() if body}
        with suppress(UnavailableError):
            waiting |= await asyncio.to_thread(self._store.waiting)
        turns = asyncio.Semaphore(8)

        async def deliver_one(key: str, body: str) -> bool:
            async with turns:
                try:
                    if not await self._send(key, body):
                        return False
                except UnavailableError:
                    return False
            if key in self._unsaved:
                self._unsaved[key] = None
            with suppress(UnavailableError):
                await asyncio.to_thread(self._store.delivered, key, now)
            return True

        sent = sum(await asyncio.gather(*(deliver_one(key, body) for key, body in waiting.items())))
        return sent, len(waiting) - sent

    def _called_for(
        self, items: Sequence[Watched], noted: Mapping[str, datetime], now: datetime
    ) -> dict[str, str | None]:
        """Every key that should have been noted by now, with its alert if it has one. The store drops repeats."""
        first_run = noted.get(self._first_run)
        notes: dict[str, str | None] = {}
        backlog = []
        for item in items:
            if item.backlog_key in noted or (not first_run and self._is_old(item, now)):
                notes[item.backlog_key] = None
                backlog.append(item)
                continue
            notes[item.key("seen")] = None
            if item.level.is_emergency:
                notes[item.key("emergency")] = self._body("emergency", [item], now)
            if now - noted.get(item.key("seen"), now) >= self._escalate_after:
                notes[item.key("escalation")] = self._body("escalation", [item], now)
        if not first_run:
            notes[self._first_run] = self._body("backlog", backlog, now) if backlog else None
        elif backlog and now - first_run >= self._escalate_after:
            notes[_key("backlog escalation", self._source)] = self._body("backlog_escalation", backlog, now)
        return notes

    def _is_old(self, item: Watched, now: datetime) -> bool:
        """A message with no time may have just come."""
        times = [
            max(message.sent, message.edited or message.sent) if message.sent else now for message in item.thread.open
        ]
        return now - max(times) > self._backlog_after

    def _body(self, event: str, items: Sequence[Watched], now: datetime) -> str:
        return json.dumps(
            {
                "type": event,
                "timestamp": now.isoformat(timespec="seconds"),
                "source": self._source,
                "count": len(items),
                "items": [item.summary() for item in items[:_MOST_LISTED]],
            }
        )


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]
