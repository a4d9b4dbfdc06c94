"""Where the portal's messages come from."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Protocol

from inbox_triage.fhir.connector import Connector
from inbox_triage.inbox.documents import read_file
from inbox_triage.inbox.records import Intake, Message
from inbox_triage.server.settings import Settings
from inbox_triage.triage.intake import ReadOptions, read_intake


class Source(Protocol):
    """`pull` raises a TriageError when the messages cannot be had. `saved` is when a file was last written."""

    name: str
    every_seconds: float
    saved: datetime | None

    async def pull(self, as_of: datetime) -> Intake: ...

    async def aclose(self) -> None: ...


class FileSource:
    """Parsed again when its bytes change, and each day, since charts are worded in days."""

    def __init__(self, file: Path, options: ReadOptions, every_seconds: float) -> None:
        self.name, self.every_seconds = file.name, every_seconds
        self.saved: datetime | None = None
        self._file = file
        self._options = options
        self._version: object = None
        self._intake = Intake()

    async def pull(self, as_of: datetime) -> Intake:
        data = await asyncio.to_thread(read_file, self._file)
        if (version := (hash(data), as_of.date())) != self._version:
            self._intake = await asyncio.to_thread(read_intake, [data], as_of, self._options)
            self._version = version
        self.saved = datetime.fromtimestamp(self._file.stat().st_mtime, UTC)
        return self._intake

    async def aclose(self) -> None:
        """It holds nothing open."""


class SampleSource(FileSource):
    """A file written for the moment `written_for`, moved in time so that this moment is when it was opened."""

    def __init__(self, file: Path, written_for: datetime, settings: Settings) -> None:
        super().__init__(file, ReadOptions(source="sample"), settings.portal.refresh_seconds)
        self.name = "Sample inbox of fictional patients"
        self._written_for = written_for
        self._shift = (settings.portal.as_of or datetime.now(UTC)) - written_for

    async def pull(self, as_of: datetime) -> Intake:
        intake = await super().pull(self._written_for)
        self.saved = None
        work = [replace(task, completed=self._later(task.completed)) for task in intake.work]
        return replace(intake, messages=list(map(self._moved, intake.messages)), work=work)

    def _later(self, time: datetime | None) -> datetime | None:
        return time and time + self._shift

    def _moved(self, message: Message) -> Message:
        facts = tuple(replace(f, recorded=f.recorded and f.recorded + self._shift) for f in message.chart.facts)
        chart = replace(message.chart, facts=facts)
        return replace(message, sent=self._later(message.sent), edited=self._later(message.edited), chart=chart)


class EhrSource(Connector):
    saved: datetime | None = None

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings.sync, zone=settings.clock.zone)
        self.name, self.every_seconds = "From the EHR", settings.sync.interval_seconds


def configured_source(settings: Settings) -> Source | None:
    portal = settings.portal
    if portal.inbox:
        options = ReadOptions(portal.profile, settings.clock.zone, portal.source)
        return FileSource(portal.inbox, options, portal.refresh_seconds)
    return EhrSource(settings) if settings.sync.fhir_url else None
