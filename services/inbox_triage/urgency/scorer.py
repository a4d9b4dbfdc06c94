"""The scoring model behind its cache and its fallbacks."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.urgency.cache import ContentCache, content_key
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import BUNDLED_MODEL, ModelFolder
from inbox_triage.urgency.runtime import Job, Matrix, Runtime
from inbox_triage.urgency.settings import ModelSettings, TritonSettings

Answer = TypeVar("Answer")


@dataclass(frozen=True, slots=True)
class Scores:
    """`values` are on the rubric's 0-100 scale. `raw` are the encoder's own: 12 points to one unit of log-odds.

    `faults` holds the reason code of each runtime that failed before one answered.
    """

    values: list[float]
    raw: list[float]
    encoded: int
    faults: tuple[str, ...]


class Scorer:
    """Asks its runtimes in turn; raises `UnavailableError` only when all of them fail."""

    def __init__(self, model: ModelFolder, runtimes: Sequence[Runtime], cache: ContentCache[float]) -> None:
        self.model = model
        self.runtimes = runtimes
        self._cache = cache

    @classmethod
    def open(cls, settings: ModelSettings | None = None, triton: TritonSettings | None = None) -> "Scorer":
        """Triton first when it has an address, with the embedded runtime behind it."""
        from inbox_triage.urgency.embedded import EmbeddedRuntime

        settings = settings or ModelSettings()
        model = ModelFolder(settings.folder or BUNDLED_MODEL)
        runtimes: list[Runtime] = [EmbeddedRuntime(model, settings.workers)]
        if triton and triton.address:
            from inbox_triage.urgency.triton import TritonRuntime

            runtimes.insert(0, TritonRuntime(model, triton))
        return cls(model, runtimes, ContentCache(settings.cache_entries))

    async def score(self, cases: Sequence[Case], job: Job) -> Scores:
        """Encode only what is new, and each distinct case once. Background work leaves the cache to the sorts."""
        keys = [content_key(job.tenant, self.model.digest, case.chart_text, case.text) for case in cases]
        known = {key: score for key in keys if (score := self._cache.get(key)) is not None}
        new = {key: case for key, case in zip(keys, cases, strict=True) if key not in known}
        faults: tuple[str, ...] = ()
        if new:
            fresh, faults = await self._first_answer(lambda runtime: _encode(runtime, list(new.values()), job))
            known.update(zip(new, fresh, strict=True))
            for key in () if job.background else new:
                self._cache.put(key, known[key])
        raw = [known[key] for key in keys]
        return Scores(self.model.manifest.calibration.apply(raw), raw, len(new), faults)

    async def compare(self, scores: Sequence[float]) -> tuple[Matrix, tuple[str, ...]]:
        """The pair head's matrix for these scores, and the faults met on the way."""
        return await self._first_answer(lambda runtime: runtime.compare(np.array(scores, dtype=np.float32)))

    async def close(self) -> None:
        for runtime in self.runtimes:
            await runtime.close()

    async def _first_answer(self, ask: Callable[[Runtime], Awaitable[Answer]]) -> tuple[Answer, tuple[str, ...]]:
        faults = []
        for runtime in self.runtimes[:-1]:
            try:
                return await ask(runtime), tuple(faults)
            except UnavailableError as error:
                faults.append(error.reason)
        return await ask(self.runtimes[-1]), tuple(faults)


async def _encode(runtime: Runtime, cases: Sequence[Case], job: Job) -> list[float]:
    scores = await runtime.encode(cases, job)
    if not all(map(math.isfinite, scores)):  # NaN is below no threshold and above none: it would read as harmless.
        raise UnavailableError("MODEL_NOT_A_NUMBER", "The model gave a score that is not a number.")
    return scores
