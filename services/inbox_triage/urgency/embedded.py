"""The scoring model in this process."""

import asyncio
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np
from numpy.typing import NDArray

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ModelFolder
from inbox_triage.urgency.runner import Encoder, PairHead
from inbox_triage.urgency.runtime import Job, Matrix
from inbox_triage.urgency.workers import FairWorkers


class EmbeddedRuntime:
    """One single-threaded worker per core, sharing one copy of the weights, which load on first use."""

    def __init__(self, model: ModelFolder, workers: int) -> None:
        self._model = model
        self._workers = FairWorkers(workers)
        self._loading = threading.Lock()
        self._loaded: tuple[Encoder, PairHead] | None = None

    async def encode(self, cases: Sequence[Case], job: Job) -> list[float]:
        # Longest first, so that no core is left alone with a long message at the end.
        order = sorted(range(len(cases)), key=lambda index: -len(cases[index].text))
        with _as_unavailable():
            scores = await self._workers.run([partial(self._score, cases[index]) for index in order], job)
        return [score for _, score in sorted(zip(order, scores, strict=True))]

    async def compare(self, scores: NDArray[np.float32]) -> Matrix:
        with _as_unavailable():
            return await asyncio.to_thread(lambda: self._load()[1].compare(scores))

    async def close(self) -> None:
        self._workers.close()

    def _score(self, case: Case) -> float:
        return self._load()[0].score(*case.encoder_input)

    def _load(self) -> tuple[Encoder, PairHead]:
        with self._loading:
            self._loaded = self._loaded or (Encoder(self._model.encoder), PairHead(self._model.pair_head))
            return self._loaded


@contextmanager
def _as_unavailable() -> Iterator[None]:
    """onnxruntime's and tokenizers' errors share no base class but Exception, and may quote their input."""
    try:
        yield
    except Exception as error:
        raise UnavailableError("NO_MODEL", f"The embedded model failed ({type(error).__name__}).") from None
