"""Tells a message that was sent to us twice from two messages that share an id."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from inbox_triage.inbox.records import Exclusion, ExclusionReason, InputWarning, Intake, Level, Message


def drop_repeats(messages: Iterable[Message]) -> Intake:
    """Exclude exact repeats and keep everything else, whatever the order of the input."""
    by_id = defaultdict(list)
    for message in messages:
        by_id[message.source, message.id].append(message)
    intake = Intake()
    clashes = 0
    for _, namesakes in sorted(by_id.items()):
        kept = _distinct(namesakes) if len(namesakes) > 1 else namesakes
        intake.messages += kept
        intake.excluded += [Exclusion(kept[0].id, ExclusionReason.DUPLICATE)] * (len(namesakes) - len(kept))
        clashes += len(kept) > 1
    if clashes:
        detail = f"{clashes} id(s) are shared by messages that differ; all of those messages were kept."
        intake.warnings.append(InputWarning("ID_REUSED", "", detail))
    return intake


def _distinct(namesakes: list[Message]) -> list[Message]:
    """Of copies, keep the one that is most open. Namesakes with no patient may be two people, so they stay apart."""
    versions: dict[object, Message] = {}
    for message in sorted(namesakes, key=_most_open_first):
        content = (message.patient, message.text, message.sent, message.sender, message.thread, message.unreadable)
        stranger = None if message.patient else message.chart
        versions.setdefault((content, stranger), message)
    kept = sorted(versions.values(), key=lambda message: (str(message.sent), repr(message)))
    loose = [index for index, message in enumerate(kept) if not message.patient and not message.thread]
    for number, index in enumerate(loose[1:], 2):
        kept[index] = replace(kept[index], thread=f"{kept[index].id}#{number}")
    return kept


def _most_open_first(message: Message) -> tuple[bool, int, float, str]:
    edited = message.edited.timestamp() if message.edited else 0
    return message.handled, message.staff_level or len(Level) + 1, -edited, repr(message)
