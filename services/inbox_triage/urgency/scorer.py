"""The scoring model behind its cache and its fallbacks."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from types import MappingProxyType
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


@dataclass(eq=False)
class _Edition:
    """One model on its runtimes, and how many callers are using it."""

    model: ModelFolder
    runtimes: Sequence[Runtime]
    users: int = 0

    async def close(self) -> None:
        for runtime in self.runtimes:
            await runtime.close()


# A list, emptied when its block ends, so that a task started inside the block does not keep an old model.
_pins: ContextVar[Mapping["Scorer", list[_Edition]]] = ContextVar("pins", default=MappingProxyType({}))


class Scorer:
    """Asks its runtimes in turn; raises `UnavailableError` only when all of them fail."""

    def __init__(self, model: ModelFolder, runtimes: Sequence[Runtime], cache: ContentCache[float]) -> None:
        self._newest = _Edition(model, runtimes)
        self._retired: list[_Edition] = []
        self._cache = cache

    @classmethod
    def open(cls, settings: ModelSettings | None = None, triton: TritonSettings | None = None) -> "Scorer":
        settings = settings or ModelSettings()
        model = ModelFolder(settings.folder or BUNDLED_MODEL)
        return cls(model, open_runtimes(model, settings, triton), ContentCache(settings.cache_entries))

    @property
    def model(self) -> ModelFolder:
        return self._edition.model

    @property
    def runtimes(self) -> Sequence[Runtime]:
        return self._edition.runtimes

    @contextmanager
    def one_model(self) -> Iterator[None]:
        """Inside the block this caller sees the model that served at its start, whatever is swapped in meanwhile."""
        edition = self._edition
        pin = [edition]
        edition.users += 1
        token = _pins.set({**_pins.get(), self: pin})
        try:
            yield
        finally:
            edition.users -= 1
            pin.clear()
            _pins.reset(token)

    async def swap(self, model: ModelFolder, runtimes: Sequence[Runtime]) -> None:
        """Serve another model, once its last runtime has given a real answer. If it cannot, nothing changes."""
        edition = _Edition(model, runtimes)
        try:
            await asyncio.to_thread(lambda: model.version)
            await try_out(runtimes[-1])
        except BaseException:
            await edition.close()
            raise
        self._retired.append(self._newest)
        self._newest = edition

    async def close_retired(self) -> None:
        """Free the replaced models that no caller still uses."""
        for edition in [edition for edition in self._retired if not edition.users]:
            self._retired.remove(edition)
            await edition.close()

    async def score(self, cases: Sequence[Case], job: Job) -> Scores:
        """Encode only what is new, and each distinct case once. Background work leaves the cache to the sorts."""
        with self.one_model():
            return await self._score(cases, job)

    async def compare(self, scores: Sequence[float]) -> tuple[Matrix, tuple[str, ...]]:
        """The pair head's matrix for these scores, and the faults met on the way."""
        with self.one_model():
            return await self._first_answer(lambda runtime: runtime.compare(np.array(scores, dtype=np.float32)))

    async def close(self) -> None:
        for edition in (*self._retired, self._newest):
            await edition.close()

    @property
    def _edition(self) -> _Edition:
        return (_pins.get().get(self) or [self._newest])[0]

    async def _score(self, cases: Sequence[Case], job: Job) -> Scores:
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

    async def _first_answer(self, ask: Callable[[Runtime], Awaitable[Answer]]) -> tuple[Answer, tuple[str, ...]]:
        faults: list[str] = []
        for runtime in self.runtimes[:-1]:
            try:
                return await ask(runtime), tuple(faults)
            except UnavailableError as error:
                faults.append(error.reason)
        return await ask(self.runtimes[-1]), tuple(faults)


def open_runtimes(model: ModelFolder, settings: ModelSettings, triton: TritonSettings | None) -> list[Runtime]:
    """Triton first when it has an address, with the embedded runtime behind it."""
    from inbox_triage.urgency.embedded import EmbeddedRuntime

    embedded = EmbeddedRuntime(model, settings.workers)
    if not (triton and triton.address):
        return [embedded]
    from inbox_triage.urgency.triton import TritonRuntime

    return [TritonRuntime(model, triton), embedded]


async def try_encoder(runtime: Runtime) -> list[float]:
    """A real inference, past the cache."""
    return await _encode(runtime, [Case("Thank you.")], Job())


async def try_out(runtime: Runtime) -> None:
    await runtime.compare(np.array(await try_encoder(runtime), dtype=np.float32))


async def _encode(runtime: Runtime, cases: Sequence[Case], job: Job) -> list[float]:
    scores = await runtime.encode(cases, job)
    if not all(map(math.isfinite, scores)):  # NaN is below no threshold and above none: it would read as harmless.
        raise UnavailableError("MODEL_NOT_A_NUMBER", "The model gave a score that is not a number.")
    return scores
