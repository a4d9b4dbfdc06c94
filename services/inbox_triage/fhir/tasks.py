"""Tasks as the sign of work on a thread."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from inbox_triage.fhir.conversations import Conversations
from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import Json, codes, objects, string, time_at
from inbox_triage.fhir.profiles import Profile
from inbox_triage.inbox.records import Work

OWN_PRIORITY = "urn:inbox-triage:written-priority"
"""The Task extension that holds the priority we wrote, and the one we found there."""

_ABANDONED = frozenset({"cancelled", "entered-in-error", "rejected", "failed"})


def read_work(
    tasks: Iterable[Entry], conversations: Conversations, profile: Profile, zone: tzinfo, source: str
) -> Iterator[tuple[Entry, Work]]:
    """A Task that was given up, or is only a read receipt, neither closes a thread nor keeps it listed.

    One that was completed at an unknown time closes only what was written before the Task was made.
    """
    for task in tasks:
        resource, status = task.resource, string(task.resource, "status").lower()
        focus = conversations.communication(task, "focus")
        if not focus or status in _ABANDONED or codes(resource, "code") & profile.not_work_codes:
            continue
        completed = None
        if status == "completed":
            completed = time_at(resource, zone, "executionPeriod.end", "lastModified", "meta.lastUpdated", "authoredOn")
            if not completed:
                continue
        about_one = focus.entry and "payload" in focus.entry.resource
        patient = conversations.patient(focus.entry).key if focus.entry and about_one else ""
        level = profile.priority_levels.get(staff_priority(resource))
        yield task, Work(conversations.thread(focus), source, completed, level, task.key, patient)


def staff_priority(task: Json) -> str:
    """The priority that a person set. Our own would otherwise come back as a floor under the next sort."""
    priority, earlier = string(task, "priority"), own_write(task)
    return earlier.get("found", "") if earlier.get("written") == priority else priority


def own_write(task: Json) -> dict[str, str]:
    ours = [extension for extension in objects(task, "extension") if extension.get("url") == OWN_PRIORITY]
    return {string(part, "url"): string(part, "valueCode", "valueString") for part in objects(ours, "extension")}
