"""Keeps an inbox in step with a FHIR server. It only reads."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from urllib.parse import parse_qsl

from inbox_triage.fhir.charts import CHART_TYPES
from inbox_triage.fhir.client import FhirClient
from inbox_triage.fhir.fields import Json, string, strings, time_at, time_span
from inbox_triage.fhir.mirror import Mirror, batches, together
from inbox_triage.fhir.profiles import load_profile
from inbox_triage.fhir.reader import read_contents
from inbox_triage.fhir.record import rules
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.inbox.records import Intake, Thread
from inbox_triage.inbox.threads import open_threads
from inbox_triage.inbox.times import in_utc

_CHART_WINDOWS = {"Observation": "postpartum", "Procedure": "postpartum", "Encounter": "passing_problem"}
# An emergency that was answered is followed up for a day, and its chart may be what made it one.
_FOLLOW_UP = timedelta(days=1)


class Connector:
    """The first pull, and one every `full_refresh_minutes`, reads everything, which also notices deletions.

    The pulls between ask only for what changed. Nothing is kept on disk. Messages get the server's address as `source`.
    """

    def __init__(self, settings: SyncSettings, *, zone: tzinfo = UTC, client: FhirClient | None = None) -> None:
        self._settings = settings
        self._profile = load_profile(settings.profile)
        self._zone = zone
        self._since = in_utc(settings.since, zone) if settings.since else None
        self.client = client or FhirClient(settings)
        self._mirror: Mirror | None = None
        self._first_pull: datetime | None = None
        self._last_pull: datetime | None = None
        self._pulling = asyncio.Lock()

    async def pull(self, as_of: datetime) -> Intake:
        """The whole inbox, with charts for threads open in the last day. Raises if the messages cannot be had."""
        async with self._pulling:
            started = datetime.now(UTC)
            mirror, changed_since = self._mirror, self._last_pull
            if not mirror or started - mirror.made >= timedelta(minutes=self._settings.full_refresh_minutes):
                mirror, changed_since = Mirror(self.client, started), None
            mirror.begin_pull()
            await self._pull_messages(mirror, changed_since)
            threads = open_threads(await self._read(mirror, as_of), as_of - _FOLLOW_UP).threads
            await self._pull_tasks(mirror, threads)
            await self._pull_charts(mirror, threads, as_of, changed_since)
            intake = await self._read(mirror, as_of)
            intake.warnings += dict.fromkeys(mirror.warnings)

            self._mirror, self._first_pull = mirror, self._first_pull or started - self.client.lag
            # A change may be stamped a little before it can be found, so each pull overlaps the last.
            overlap = self.client.lag + timedelta(seconds=self._settings.overlap_seconds)
            self._last_pull = changed_since if mirror.failures and changed_since else started - overlap
            return intake

    def resource(self, reference: str) -> Json | None:
        """A resource as the last pull found it."""
        return self._mirror.resources.get(self.client.local_address(reference) or "") if self._mirror else None

    async def aclose(self) -> None:
        await self.client.aclose()

    async def _pull_messages(self, mirror: Mirror, changed_since: datetime | None) -> None:
        profile = self._profile
        bounds = _from(profile.since_parameter, self._since)
        if profile.finds_changes:
            # Newest first: a message that changes meanwhile then pushes others onto the next page, not the last.
            bounds = [*(_from("_lastUpdated", changed_since) or bounds), ("_sort", "-_lastUpdated")]
        for search in self._settings.searches or ("",):
            found = await self.client.search("Communication", [*parse_qsl(search), *bounds])
            mirror.add(m for m in found if self._is_recent(m) or f"Communication/{string(m, 'id')}" in mirror.resources)
        await mirror.read_missing()
        if profile.threads_by_part_of and (self._since or self._settings.searches):
            headers = self._addresses(strings(mirror.of_type("Communication"), "partOf.reference"), "Communication")
            await mirror.search_once("Communication", "part-of", headers, profile.search_batch)
            if changed_since and self._settings.searches:  # a reply seldom matches the search that found the question
                await self._pull_changes(mirror, "Communication", "part-of", changed_since)
            await mirror.read_missing()
        if profile.has_tasks:
            tasks = await mirror.search("Task", _from("_lastUpdated", changed_since or self._since))
            mirror.add(task for task in tasks or () if "Communication/" in string(task, "focus.reference"))

    def _is_recent(self, message: Json) -> bool:
        """Whether a message is within `since`, is undated, or has changed while we watch. A header is none of these."""
        if not self._since:
            return True
        sent = time_span(string(message, "sent"), self._zone)
        saved = time_at(message, self._zone, "meta.lastUpdated")
        touched = bool(saved and self._first_pull and saved > self._first_pull + timedelta(seconds=1))
        return touched or (sent[1] >= self._since if sent else "payload" in message)

    async def _pull_tasks(self, mirror: Mirror, threads: Sequence[Thread]) -> None:
        """An open thread's Task may be older than `since`."""
        if self._profile.has_tasks and self._since:
            names = [name for thread in threads for name in (thread.id, *(message.id for message in thread.open))]
            focuses = self._addresses([f"Communication/{name}" for name in names], "Communication")
            await mirror.search_once("Task", "focus", focuses, self._profile.search_batch)

    async def _pull_charts(
        self, mirror: Mirror, threads: Sequence[Thread], as_of: datetime, changed_since: datetime | None
    ) -> None:
        patients = self._addresses([thread.latest.patient for thread in threads], "Patient")
        kinds = [kind for kind in CHART_TYPES if kind not in self._profile.missing_types]
        if changed_since and self._profile.finds_changes:
            await together(self._pull_changes(mirror, kind, "patient", changed_since) for kind in kinds)
            known = [string(patient, "id") for patient in mirror.of_type("Patient")]
            for some in batches(known, self._profile.search_batch):
                query = [("_id", ",".join(some)), *_from("_lastUpdated", changed_since)]
                mirror.add(await mirror.search("Patient", query) or ())
        await together(
            mirror.search_once(kind, "patient", patients, self._profile.search_batch, _window(kind, as_of))
            for kind in kinds
        )
        await mirror.read_missing(patients)

    async def _pull_changes(self, mirror: Mirror, kind: str, name: str, changed_since: datetime) -> None:
        for some in batches(mirror.searched(kind, name), self._profile.search_batch):
            mirror.add(await mirror.search(kind, [(name, ",".join(some)), *_from("_lastUpdated", changed_since)]) or ())

    def _addresses(self, references: Sequence[str], kind: str) -> list[str]:
        local = filter(None, map(self.client.local_address, references))
        return [address for address in local if address.startswith(f"{kind}/")]

    async def _read(self, mirror: Mirror, as_of: datetime) -> Intake:
        profile, source = self._settings.profile, self.client.base
        return await asyncio.to_thread(
            lambda: read_contents(mirror.contents(), as_of=as_of, profile=profile, zone=self._zone, source=source)
        )


def _from(parameter: str, time: datetime | None) -> list[tuple[str, str]]:
    if not (parameter and time):
        return []
    return [(parameter, "ge" + time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"))]


def _window(kind: str, as_of: datetime) -> list[tuple[str, str]]:
    """Events too old for any chart rule are not asked for."""
    window = _CHART_WINDOWS.get(kind)
    return _from("date", as_of - timedelta(days=rules()["days"][window] + 1) if window else None)
