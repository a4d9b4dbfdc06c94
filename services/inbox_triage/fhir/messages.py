"""Communications to messages."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta, tzinfo

from inbox_triage.fhir.charts import Charts
from inbox_triage.fhir.conversations import Conversations
from inbox_triage.fhir.entries import Entry
from inbox_triage.fhir.fields import codes, concept_name, objects, string, strings, time_at, time_span
from inbox_triage.fhir.payloads import Body, read_body
from inbox_triage.fhir.profiles import Profile
from inbox_triage.fhir.references import Index, Target
from inbox_triage.inbox.ids import with_ids
from inbox_triage.inbox.markup import plain_text
from inbox_triage.inbox.records import Exclusion, ExclusionReason, InputWarning, Intake, Message, ReviewReason, Sender
from inbox_triage.inbox.wording import is_automatic_reply

_SAVED_TOGETHER = timedelta(seconds=10)


class MessageReader:
    def __init__(
        self, index: Index, conversations: Conversations, charts: Charts, profile: Profile, zone: tzinfo, source: str
    ) -> None:
        self._index = index
        self._conversations = conversations
        self._charts = charts
        self._profile = profile
        self._zone = zone
        self._source = source
        self._warnings: list[InputWarning] = []
        self._first_parts: dict[str, Entry] = {}

    def read(self, entries: Sequence[Entry], tasks_saved: dict[str, list[datetime]]) -> Intake:
        """`tasks_saved` gives, by thread, when its completed Tasks were last saved."""
        bodies = [read_body(entry, self._index) for entry in entries]
        reasons = [self._exclusion(entry, body) for entry, body in zip(entries, bodies, strict=True)]
        messages = with_ids([self._message(entry, body) for entry, body in zip(entries, bodies, strict=True)])
        closings = defaultdict(list, tasks_saved)
        for entry, message in zip(entries, messages, strict=True):
            if message.sender is Sender.STAFF and (saved := self._saved(entry)):
                closings[message.thread].append(saved)
        intake = Intake(warnings=self._warnings)
        for entry, message, reason in zip(entries, messages, reasons, strict=True):
            if reason:
                intake.excluded.append(Exclusion(message.id, reason))
            else:
                intake.messages.append(self._with_edit(message, entry, closings[message.thread or message.id]))
        return intake

    def _exclusion(self, entry: Entry, body: Body) -> ExclusionReason | None:
        if reason := self._withdrawn(entry):
            return reason
        if body.parts or body.unreadable:
            return None
        parts = [part for part in self._conversations.parts.get(entry.key, ()) if not self._withdrawn(part)]
        if not parts:
            empty = self._profile.empty_is_header and not ({"sent", "partOf"} & entry.resource.keys())
            return ExclusionReason.THREAD_HEADER if empty else None
        # A header whose patient has written nothing else is the message: its subject line is all there is.
        alone = "sender" in entry.resource and self._by_patient(entry) and not any(map(self._by_patient, parts))
        return None if alone and "sent" in entry.resource else ExclusionReason.THREAD_HEADER

    def _withdrawn(self, entry: Entry) -> ExclusionReason | None:
        status = string(entry.resource, "status").lower()
        if status in self._profile.draft_statuses:
            return ExclusionReason.DRAFT
        return ExclusionReason.RETRACTED if status in self._profile.retracted_statuses else None

    def _message(self, entry: Entry, body: Body) -> Message:
        resource, name = entry.resource, entry.id or entry.full_url
        header = target.entry if (target := self._conversations.header(entry)) else None
        topics = [concept_name(header.resource, "topic")] if header and self._opens(entry, header) else []
        topics = [plain_text(topic) for topic in (*topics, concept_name(resource, "topic"))]
        text = "\n".join(dict.fromkeys(filter(None, (*topics, *body.parts))))
        if not body.parts and not body.unreadable:
            body = Body(unreadable={ReviewReason.NO_TEXT})
        patient = self._conversations.patient(entry)
        thread = self._conversations.thread(Target(entry.key, entry.type, entry))
        sent, latest = self._sent(entry)
        priorities = strings([resource, header.resource if header else None], "priority")
        return Message(
            id=name,
            text=text,
            sent=sent,
            edited=latest if latest != sent else None,
            patient=patient.key,
            patient_name=_name(patient.entry) or string(resource, "subject.display"),
            chart=self._charts.of(patient),
            sender=self._sender(entry, text),
            thread="" if thread == name else thread,
            source=self._source,
            pool=self._pool(entry) or (self._pool(header) if header else ""),
            handled=self._handled(entry),
            staff_level=min(filter(None, map(self._profile.priority_levels.get, priorities)), default=None),
            unreadable=tuple(sorted(body.unreadable)),
        )

    def _opens(self, entry: Entry, header: Entry) -> bool:
        """A header's subject line is read with the patient's first message only, so that a reply can close it."""
        if header.key not in self._first_parts:
            parts = [p for p in self._conversations.parts[header.key] if self._by_patient(p) and not self._withdrawn(p)]
            self._first_parts[header.key] = min(
                parts or [entry], key=lambda p: (str(time_at(p.resource, self._zone, "sent")), p.key, repr(p.resource))
            )
        first = self._first_parts[header.key]
        return first is entry or bool(first.key and first.key == entry.key)

    def _by_patient(self, entry: Entry) -> bool:
        clinic = self._profile.staff_senders | self._profile.system_senders
        return not any(sender.type in clinic for sender in self._index.follow(entry, "sender"))

    def _sender(self, entry: Entry, text: str) -> Sender:
        """STAFF is for a person's delivered answer to the patient; the clinic's other messages are SYSTEM."""
        if self._by_patient(entry):
            return Sender.PATIENT
        profile, resource = self._profile, entry.resource
        statuses = profile.threaded_reply_statuses if self._conversations.header(entry) else profile.reply_statuses
        recipients = {recipient.type for recipient in self._index.follow(entry, "recipient")}
        answers = (
            all(sender.type in profile.staff_senders for sender in self._index.follow(entry, "sender"))
            and string(resource, "status").lower() in statuses
            and not (recipients and recipients <= profile.staff_senders | profile.system_senders | {"Group"})
            and not codes(resource, "category", "medium", "reasonCode") & profile.automatic_codes
            and bool(objects(resource, "payload"))
            and not is_automatic_reply(text)
        )
        return Sender.STAFF if answers else Sender.SYSTEM

    def _sent(self, entry: Entry) -> tuple[datetime | None, datetime | None]:
        text = string(entry.resource, *self._profile.time_fields)
        span = time_span(text, self._zone)
        if text and not span:
            self._warnings.append(InputWarning("INVALID_TIME", f"{entry.path}.sent", "The time cannot be read."))
        elif span and not any(mark in text[10:] for mark in "Zz+-"):
            detail = f"The time is partial or has no zone; it was read in {self._zone}."
            self._warnings.append(InputWarning("LOOSE_TIME", f"{entry.path}.sent", detail))
        return span or (None, None)

    def _with_edit(self, message: Message, entry: Entry, closings: Sequence[datetime]) -> Message:
        """A later save may be an edit in place, unless it came with the reply's own save, as in an import."""
        saved = self._saved(entry)
        if not saved or not message.sent or string(entry.resource, "meta.versionId") in ("0", "1"):
            return message
        if any(abs(saved - closing) <= _SAVED_TOGETHER for closing in closings):
            return message
        return replace(message, edited=max(saved, message.edited or message.sent))

    def _saved(self, entry: Entry) -> datetime | None:
        return time_at(entry.resource, self._zone, "meta.lastUpdated")

    def _handled(self, entry: Entry) -> bool:
        name = self._profile.state_extension
        states = [e for e in objects(entry.resource, "extension") if name and string(e, "url").endswith(name)]
        return bool(codes(states, "valueCodeableConcept", "valueCode") & self._profile.handled_states)

    def _pool(self, entry: Entry) -> str:
        """The first recipient on the clinic's side."""
        for reference in objects(entry.resource, "recipient"):
            target = self._index.resolve(entry, reference) or Target("", "")
            if target.type not in ("Patient", "RelatedPerson"):
                return string(reference, "display") or _name(target.entry) or target.key
        return ""


def _name(entry: Entry | None) -> str:
    if not entry:
        return ""
    names = sorted(objects(entry.resource, "name"), key=lambda name: string(name, "use") in ("old", "maiden"))
    return " ".join(strings(names[:1], "given", "family")) or string(entry.resource, "name.text", "name")
