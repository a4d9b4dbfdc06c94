"""FHIR R4, R4B and R5 JSON to records. Reading is lenient: a bad entry is a warning, never a failed inbox."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from inbox_triage.fhir.charts import Charts
from inbox_triage.fhir.conversations import Conversations
from inbox_triage.fhir.entries import Contents, decode_documents, flatten, is_fhir
from inbox_triage.fhir.fields import time_at
from inbox_triage.fhir.messages import MessageReader
from inbox_triage.fhir.profiles import load_profile
from inbox_triage.fhir.references import Index
from inbox_triage.fhir.tasks import read_work
from inbox_triage.fhir.validation import faults
from inbox_triage.inbox.ids import with_ids
from inbox_triage.inbox.records import InputWarning, Intake, Message, ReviewReason

__all__ = ["is_fhir", "read_contents", "read_fhir"]


def read_fhir(
    documents: Sequence[bytes],
    *,
    as_of: datetime,
    profile: str = "generic",
    zone: tzinfo = UTC,
    source: str = "",
    strict: bool = False,
) -> Intake:
    """Read Bundles, single resources and NDJSON, 64 MB in all. References resolve across the documents.

    `zone` is for times that name none. `strict` adds a warning for each resource that breaks the specification.
    """
    contents = flatten(decode_documents(documents))
    intake = read_contents(contents, as_of=as_of, profile=profile, zone=zone, source=source)
    if strict:
        for entry in contents.entries:
            if not entry.container and (found := faults(entry.resource)):
                detail = f"Not valid FHIR: {', '.join(found[:5])}."
                intake.warnings.append(InputWarning("INVALID_RESOURCE", entry.path, detail))
    return intake


def read_contents(contents: Contents, *, as_of: datetime, profile: str, zone: tzinfo, source: str) -> Intake:
    """Read resources that are already decoded."""
    vendor = load_profile(profile)
    index = Index(contents.entries)
    communications = [entry for entry in contents.entries if entry.type == "Communication"]
    conversations = Conversations(communications, index)
    charts = Charts(contents.entries, index, as_of, zone)
    tasks = [entry for entry in contents.entries if entry.type == "Task" and index.is_current(entry)]
    work = list(read_work(tasks, conversations, vendor, zone, source))
    tasks_saved = defaultdict(list)
    for entry, task in work:
        if task.completed and (saved := time_at(entry.resource, zone, "meta.lastUpdated")):
            tasks_saved[task.thread].append(saved)

    intake = MessageReader(index, conversations, charts, vendor, zone, source).read(communications, tasks_saved)
    broken = [Message("", text, source=source, unreadable=(ReviewReason.UNDECODABLE,)) for _, text in contents.broken]
    intake.extend(Intake(with_ids(broken), [task for _, task in work], [], contents.warnings + charts.warnings))
    if not communications and not broken:
        intake.warnings.append(InputWarning("NO_MESSAGES", "", "The input holds no Communication."))
    return intake
