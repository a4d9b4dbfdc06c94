"""Writes a thread's urgency to its open Tasks, as Task.priority with a Provenance."""

from datetime import datetime

from inbox_triage.fhir.client import FhirClient
from inbox_triage.fhir.fields import Json, objects, string
from inbox_triage.fhir.tasks import OWN_PRIORITY, own_write, staff_priority
from inbox_triage.fhir.validation import faults
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.inbox.records import Level

_PRIORITIES = ("routine", "urgent", "asap", "stat")
_BY_LEVEL = {Level.EMERGENCY: "stat", Level.WITHIN_HOURS: "asap", Level.WITHIN_DAYS: "urgent"}
_UPDATE = {"system": "http://terminology.hl7.org/CodeSystem/v3-DataOperation", "code": "UPDATE"}


def priority_of(level: Level, *, needs_review: bool) -> str:
    """What the model could not read is never routine."""
    return _BY_LEVEL.get(level, "urgent" if needs_review else "routine")


def with_priority(task: Json, wanted: str, content: str) -> Json | None:
    """The Task as it should be saved, or None if it should be left alone.

    A person's value is never lowered. If a person lowers ours, that stands until `content` (a hash of the thread's open
    messages) changes. An extension remembers what we wrote, so our value is never mistaken for a person's.
    """
    current, found, earlier = string(task, "priority"), staff_priority(task), own_write(task)
    if {current, found} - {"", *_PRIORITIES}:
        return None
    target = max(wanted, found or "routine", key=_PRIORITIES.index)
    overruled = earlier.get("content") == content and earlier.get("written") != current
    if target == (current or "routine") or overruled:
        return None
    parts = [{"url": "written", "valueCode": target}, {"url": "content", "valueString": content}]
    parts += [{"url": "found", "valueCode": found}] if found else []
    others = [extension for extension in objects(task, "extension") if extension.get("url") != OWN_PRIORITY]
    return task | {"priority": target, "extension": [*others, {"url": OWN_PRIORITY, "extension": parts}]}


class PriorityWriter:
    def __init__(self, client: FhirClient) -> None:
        self._client = client
        self._unrecorded: list[Json] = []

    async def write(self, task: Json, wanted: str, content: str, *, model_version: str, now: datetime) -> bool:
        """Say whether the Task was changed. Raises ConflictError if someone changed it after we read it."""
        changed = with_priority(task, wanted, content)
        if not changed:
            return False
        target = {"reference": f"Task/{string(task, 'id')}"}
        provenance = {
            "resourceType": "Provenance",
            "target": [target],
            "recorded": now.isoformat(timespec="seconds"),
            "activity": {"coding": [_UPDATE], "text": f"Priority set to {changed['priority']} by automatic triage"},
            "agent": [{"who": {"type": "Device", "display": f"inbox-triage {model_version}".strip()}}],
        }
        # The server's own additions to its Task are not ours to judge.
        if found := sorted(set(faults(changed)) - set(faults(task))) + faults(provenance):
            raise InvalidInputError("INVALID_WRITE", f"The write would not be valid FHIR: {', '.join(found[:5])}.")
        version = await self._client.update(changed, string(task, "meta.versionId"))
        if version.replace("-", "").isalnum():
            target["reference"] += f"/_history/{version}"
        self._unrecorded.append(provenance)
        return True

    async def record(self) -> None:
        """Save the Provenance of each write. One that fails is kept, in memory, for the next call."""
        while self._unrecorded:
            await self._client.create(self._unrecorded[0])
            self._unrecorded.pop(0)
