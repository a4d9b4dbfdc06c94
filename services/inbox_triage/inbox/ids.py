"""Ids for messages that came without one."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from inbox_triage.inbox.records import Message


def content_id(message: Message) -> str:
    """A hash of patient, time and text: the same wherever the message stands in its file."""
    content = (message.patient, message.sent.isoformat() if message.sent else "", message.text)
    return "msg-" + hashlib.sha256(repr(content).encode()).hexdigest()[:12]


def with_ids(messages: Sequence[Message]) -> list[Message]:
    """Give each message without an id its content id, numbered when it repeats. The order is kept."""
    named = list(messages)
    repeats: Counter[str] = Counter()
    for index in sorted((i for i, message in enumerate(named) if not message.id), key=lambda i: repr(named[i])):
        name = content_id(named[index])
        repeats[name] += 1
        named[index] = replace(named[index], id=name if repeats[name] == 1 else f"{name}-{repeats[name]}")
    return named
