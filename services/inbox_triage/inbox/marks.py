"""What clinicians record about a thread: a claim, a handled mark, an override."""

import hashlib
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from inbox_triage.inbox.records import Level, Message


class MarkKind(StrEnum):
    CLAIM = "claim"
    HANDLED = "handled"
    OVERRIDE = "override"


class ThreadKey(NamedTuple):
    source: str
    patient: str
    id: str


@dataclass(frozen=True, slots=True)
class Mark:
    """`seen` holds the fingerprints of the open messages that the author had in front of them."""

    key: ThreadKey
    kind: MarkKind
    author: str
    at: datetime
    seen: frozenset[str] = frozenset()
    level: Level | None = None
    reason: str = ""


def fingerprint(message: Message) -> str:
    """Identify a message's content, so that a mark ends when the message is edited."""
    content = (message.id, message.text, sorted(reason.value for reason in message.unreadable))
    return hashlib.sha256(repr(content).encode()).hexdigest()[:32]
