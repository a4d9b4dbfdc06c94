"""Audit events on their way to the database, which wait on disk while it is down."""

from contextlib import suppress
from pathlib import Path

import msgspec

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.store.audit import AuditTrail, Event
from inbox_triage.store.breaker import StoreBreaker
from inbox_triage.store.private_files import write_private

_EVENTS_PER_COMMIT = 200


class AuditSpool:
    """One file an event, so that processes can share the folder and a crash cannot tear a record."""

    def __init__(self, trail: AuditTrail, breaker: StoreBreaker, data_dir: Path) -> None:
        self._trail = trail
        self._breaker = breaker
        self._folder = data_dir / "audit-spool"

    def record(self, event: Event) -> None:
        """The event is durable on return. `OSError` means that neither the database nor the disk took it."""
        try:
            self._breaker.attempt(lambda: self._trail.append([event]))
        except UnavailableError:
            for folder in (self._folder.parent, self._folder):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(self._folder / f"{event.id}.json", msgspec.json.encode(event))

    def forward(self) -> int:
        """Move what waits into the database, and count what is left. A damaged file stays, and is counted."""
        files = list(self._folder.glob("*.json"))
        left = len(files)
        with suppress(UnavailableError):
            for start in range(0, len(files), _EVENTS_PER_COMMIT):
                left -= self._forward(files[start : start + _EVENTS_PER_COMMIT])
        return left

    def _forward(self, files: list[Path]) -> int:
        events = {}
        for file in files:
            with suppress(OSError, msgspec.DecodeError):
                events[file] = msgspec.json.decode(file.read_bytes(), type=Event)
        if events:
            self._breaker.attempt(lambda: self._trail.append(list(events.values())))
        for file in events:
            file.unlink(missing_ok=True)
        return len(events)
