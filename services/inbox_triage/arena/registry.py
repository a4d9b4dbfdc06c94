"""A site's tuned models, and which of them serves.

They live in the data folder and not in the database, so the promoted model is found while the database is down.
"""

import fcntl
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec

from inbox_triage.inbox.errors import ConflictError, InvalidInputError, NotFoundError, UnavailableError
from inbox_triage.store.settings import StoreSettings
from inbox_triage.urgency.model import ModelFolder

SHIPPED = "shipped"
REPORT_FILE = "tuning.json"

Stored = TypeVar("Stored")


class Measure(msgspec.Struct, frozen=True):
    """A share of `cases`, for the model that served at the time and for the tuned one."""

    name: str
    cases: int
    current: float
    tuned: float
    may_not_fall: bool = False


class TuningReport(msgspec.Struct, frozen=True):
    name: str
    tenant: str
    at: datetime
    version: str
    compared_with: str
    pairs: int
    overrides: int
    measures: tuple[Measure, ...]

    @property
    def falls(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.may_not_fall and measure.tuned < measure.current]


class Change(msgspec.Struct, frozen=True):
    """`promoted` is the whole stack after the change: its last model serves, and a rollback steps down it."""

    at: datetime
    by: str
    promoted: tuple[str, ...]


def promoted_folder(settings: StoreSettings) -> Path | None:
    """The folder to serve from, or None for the shipped model. It opens no database and creates nothing."""
    registry = Registry(settings)
    return None if registry.serving() == SHIPPED else registry.folder(registry.serving())


class Registry:
    def __init__(self, settings: StoreSettings) -> None:
        self._data_dir = settings.data_dir
        self._root = settings.data_dir / "models"
        self._log = self._root / "promotions.json"

    def folder(self, name: str) -> Path:
        if name == SHIPPED or not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,59}", name):
            raise InvalidInputError("INVALID_NAME", f"A site model's name is a-z, 0-9, - and _, and not {SHIPPED}.")
        return self._root / name

    def new_folder(self, name: str) -> Path:
        """Where a model may be written. A name is never reused, since votes and reviews refer to it."""
        if self.folder(name).exists():
            raise ConflictError("NAME_TAKEN", "A site model already has this name.")
        self._data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._root.mkdir(mode=0o700, exist_ok=True)
        return self.folder(name)

    def reports(self) -> list[TuningReport]:
        """Oldest first."""
        found = [_read(file, TuningReport) for file in self._root.glob(f"[!.]*/{REPORT_FILE}")]
        return sorted(found, key=lambda report: report.at)

    def history(self) -> list[Change]:
        return _read(self._log, list[Change]) if self._log.exists() else []

    def serving(self) -> str:
        return (SHIPPED, *self._stack())[-1]

    def promote(self, name: str, by: str, dangerous: Collection[str]) -> TuningReport:
        """`dangerous` holds the versions that a reviewer has graded dangerous."""
        report = self._report(name)
        with self._locked():
            if self.serving() == name:
                return report
            if ModelFolder(self.folder(name)).version != report.version:
                raise ConflictError("MODEL_CHANGED", "The model's files have changed since it was measured.")
            if report.version in dangerous:
                raise ConflictError("GRADED_DANGEROUS", "A reviewer graded one of this model's outputs dangerous.")
            if report.compared_with != self.model(self.serving()).version:
                raise ConflictError(
                    "STALE_REPORT", "It was measured against a model that no longer serves. Tune again."
                )
            for fall in report.falls:
                raise ConflictError("RECALL_FELL", f"{fall.name} falls from {fall.current:.1%} to {fall.tuned:.1%}.")
            self._record(by, (*self._stack(), name))
        return report

    def roll_back(self, by: str, dangerous: Callable[[], Collection[str]]) -> str:
        """Go back to the model before, past any that has since been graded dangerous, and name it.

        The way back to the shipped model does not ask for `dangerous`, so it is open while the database is down.
        """
        if not self._stack():
            raise ConflictError("NOTHING_PROMOTED", "The shipped model is already the one that serves.")
        with self._locked():
            earlier = self._stack()[:-1]
            blocked = dangerous() if earlier else ()
            self._record(by, tuple(name for name in earlier if self._report(name).version not in blocked))
        return self.serving()

    def model(self, name: str) -> ModelFolder:
        return ModelFolder() if name == SHIPPED else ModelFolder(self.folder(name))

    def _report(self, name: str) -> TuningReport:
        if not (self.folder(name) / REPORT_FILE).exists():
            raise NotFoundError("UNKNOWN_MODEL", "No site model has this name. See `inbox-triage arena models`.")
        return _read(self.folder(name) / REPORT_FILE, TuningReport)

    def _stack(self) -> tuple[str, ...]:
        history = self.history()
        return history[-1].promoted if history else ()

    def _record(self, by: str, promoted: tuple[str, ...]) -> None:
        draft = self._log.with_suffix(".part")
        draft.write_bytes(msgspec.json.encode([*self.history(), Change(datetime.now(UTC), by, promoted)]))
        draft.replace(self._log)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with (self._root / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield


def _read(file: Path, kind: type[Stored]) -> Stored:
    try:
        return msgspec.json.decode(file.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError):
        raise UnavailableError("REGISTRY_UNREADABLE", f"The model registry's {file} cannot be read.") from None
