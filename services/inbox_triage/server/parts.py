"""The parts of one running program, each built on first use so that a command pays only for what it needs."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from inbox_triage.arena.registry import promoted_folder
from inbox_triage.server.settings import Settings
from inbox_triage.triage.sort import Triage
from inbox_triage.urgency.cache import ContentCache
from inbox_triage.urgency.comparator import Comparator, ScoringComparator
from inbox_triage.urgency.model import BUNDLED_MODEL, ModelFolder
from inbox_triage.urgency.reading import Reader
from inbox_triage.urgency.scorer import Scorer, open_runtimes

if TYPE_CHECKING:
    from inbox_triage.arena.arena import Arena
    from inbox_triage.server.metrics import Metrics
    from inbox_triage.store.breaker import StoreBreaker
    from inbox_triage.store.database import Database
    from inbox_triage.store.marks import MarkStore

Part = TypeVar("Part")


class Parts:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._shared: dict[Callable[[Parts], Any], Any] = {}

    def shared(self, make: Callable[["Parts"], Part]) -> Part:
        """What `make` builds, built once, so that a servicer and the portal use the same one."""
        if make not in self._shared:
            self._shared[make] = make(self)
        part: Part = self._shared[make]
        return part

    @cached_property
    def scorer(self) -> Scorer:
        model = self.settings.model.model_copy(update={"folder": self._chosen_folder()})
        return Scorer.open(model, self.settings.triton)

    @cached_property
    def comparator(self) -> Comparator:
        if not self.settings.pair.comparator:
            return ScoringComparator(self.scorer)
        from inbox_triage.urgency.pair.opening import open_comparator

        return open_comparator(self.settings.pair, self.settings.triton, self.scorer)

    @cached_property
    def file_triage(self) -> Triage:
        """Sorts what it is given and opens no database, so clinicians' marks do not apply."""
        reader = Reader(ContentCache(self.settings.model.cache_entries))
        return Triage(reader, self.scorer, self.comparator, None, self.settings.clock, self.settings.aging)

    @cached_property
    def triage(self) -> Triage:
        from inbox_triage.store.breaker import GuardedMarks

        return replace(self.file_triage, marks=GuardedMarks(self.marks, self.store_breaker))

    @cached_property
    def store_breaker(self) -> "StoreBreaker":
        from inbox_triage.store.breaker import StoreBreaker

        return StoreBreaker(self.db)

    @cached_property
    def db(self) -> "Database":
        from inbox_triage.store.database import Database

        return Database(self.settings.store)

    @cached_property
    def marks(self) -> "MarkStore":
        from inbox_triage.store.marks import MarkStore

        return MarkStore(self.db)

    @cached_property
    def arena(self) -> "Arena":
        from inbox_triage.arena.arena import Arena

        return Arena(self.settings.arena, self.db, self.scorer)

    @cached_property
    def metrics(self) -> "Metrics":
        from inbox_triage.server.metrics import Metrics

        return Metrics()

    async def follow_model(self) -> None:
        """Swap in the chosen model if it is not the one that serves. Calls in flight finish on the old one."""
        await self.scorer.close_retired()
        model = ModelFolder(await asyncio.to_thread(self._chosen_folder))
        if model != self.scorer.model:
            await self.scorer.swap(model, open_runtimes(model, self.settings.model, self.settings.triton))

    async def aclose(self) -> None:
        built = vars(self)
        for part in (*self._shared.values(), *(built.get(name) for name in ("arena", "comparator", "scorer"))):
            if part and hasattr(part, "close"):
                await part.close()
        if "store_breaker" in built:
            self.store_breaker.stop()
        if "db" in built:
            self.db.close()

    def _chosen_folder(self) -> Path:
        """The configured folder (through its links), else the site's promoted model, else the bundled one."""
        if folder := self.settings.model.folder:
            return folder.resolve()
        return promoted_folder(self.settings.store) or BUNDLED_MODEL
