"""What a clinician does with a thread: claim it, mark it handled, override its level, and take each back."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.errors import ConflictError, InvalidInputError, TooLargeError
from inbox_triage.inbox.marks import Mark, MarkKind, ThreadKey
from inbox_triage.inbox.records import Level
from inbox_triage.store.marks import MarkStore, PastMark
from inbox_triage.urgency.case import MAX_CHART_CHARS, MAX_TEXT_CHARS

LONGEST_NAME, LONGEST_REASON, MOST_FINGERPRINTS = 80, 500, 5_000
_FINGERPRINT = re.compile(r"[0-9a-f]{32}")


class Lesson(NamedTuple):
    """What the model read and said. An override keeps it, so that site tuning can learn from the correction."""

    text: str = ""
    chart_facts: Sequence[str] = ()
    model_level: Level | None = None


NO_LESSON = Lesson()


def going_by(caller: Caller, name: str) -> Caller:
    """A name that a person gives counts only where nobody signs in."""
    name = " ".join(name.split())
    if caller.authenticated or not name:
        return caller
    if len(name) > LONGEST_NAME or not name.isprintable():
        raise InvalidInputError("INVALID_NAME", f"A name is at most {LONGEST_NAME} printable characters.")
    return replace(caller, subject=name)


class Marking:
    """Every method blocks on the database. `seen` holds the fingerprints of the messages that the caller had read."""

    def __init__(self, store: MarkStore) -> None:
        self._store = store

    def claim(self, caller: Caller, key: ThreadKey, *, take_over: bool = False) -> None:
        if take_over:
            self._remove(caller, key, MarkKind.CLAIM)
        self._store.claim(caller.tenant, _mark(caller, key, MarkKind.CLAIM))

    def release(self, caller: Caller, key: ThreadKey) -> bool:
        self._refuse_if_anothers(caller, key)
        return self._remove(caller, key, MarkKind.CLAIM)

    def handle(self, caller: Caller, key: ThreadKey, seen: Collection[str]) -> None:
        """Closes the messages that were seen, and no other. The claim ends with it."""
        mark = _mark(caller, key, MarkKind.HANDLED, _checked(seen))
        self._refuse_if_anothers(caller, key)
        if not any(mark.seen <= earlier.seen for earlier in self._in_force(caller, key, MarkKind.HANDLED)):
            self._store.add(caller.tenant, mark)
        self._remove(caller, key, MarkKind.CLAIM)

    def reopen(self, caller: Caller, key: ThreadKey) -> bool:
        """Undo the latest handled mark."""
        return self._remove(caller, key, MarkKind.HANDLED)

    def override(
        self, caller: Caller, key: ThreadKey, seen: Collection[str], level: int, reason: str, lesson: Lesson = NO_LESSON
    ) -> None:
        """Another's claim does not stop it: anyone who sees an emergency must be able to say so."""
        if level not in tuple(Level):
            raise InvalidInputError("INVALID_LEVEL", "Choose a level from 1 to 6.")
        if not reason.strip():
            raise InvalidInputError("NO_REASON", "Say why the level should change.")
        if len(reason) > LONGEST_REASON:
            raise TooLargeError("TOO_LONG", f"A reason holds at most {LONGEST_REASON} characters.")
        if len(lesson.text) > MAX_TEXT_CHARS or sum(map(len, lesson.chart_facts)) > MAX_CHART_CHARS:
            lesson = NO_LESSON
        mark = replace(_mark(caller, key, MarkKind.OVERRIDE, _checked(seen)), level=Level(level), reason=reason.strip())
        self._store.add(caller.tenant, mark, **lesson._asdict())

    def withdraw_override(self, caller: Caller, key: ThreadKey) -> bool:
        return self._remove(caller, key, MarkKind.OVERRIDE)

    def history(self, caller: Caller, key: ThreadKey) -> list[PastMark]:
        """Oldest first. A mark that `reopen` put back is listed once, as it now stands."""
        return list({past.mark: past for past in self._store.history(caller.tenant, key)}.values())

    def _in_force(self, caller: Caller, key: ThreadKey, kind: MarkKind) -> list[Mark]:
        return [mark for mark in self._store.current(caller.tenant, [key]) if mark.kind is kind]

    def _refuse_if_anothers(self, caller: Caller, key: ThreadKey) -> None:
        if any(claim.author != caller.subject for claim in self._in_force(caller, key, MarkKind.CLAIM)):
            raise ConflictError("ALREADY_CLAIMED", "Someone else is working on this thread. Take it over first.")

    def _remove(self, caller: Caller, key: ThreadKey, kind: MarkKind) -> bool:
        return self._store.remove(caller.tenant, key, kind, caller.subject, datetime.now(UTC))


def _mark(caller: Caller, key: ThreadKey, kind: MarkKind, seen: frozenset[str] = frozenset()) -> Mark:
    if not key.id:
        raise InvalidInputError("NO_THREAD", "Name the thread by the source, patient and id of its inbox item.")
    return Mark(key, kind, caller.subject, datetime.now(UTC), seen)


def _checked(seen: Collection[str]) -> frozenset[str]:
    if not 0 < len(seen) <= MOST_FINGERPRINTS or not all(map(_FINGERPRINT.fullmatch, seen)):
        raise InvalidInputError("INVALID_FINGERPRINTS", "Quote the fingerprints of the inbox item that was read.")
    return frozenset(seen)
