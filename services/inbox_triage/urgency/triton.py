"""The scoring model on a Triton server."""

import asyncio
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ENCODER, PAIR_HEAD, ModelFolder
from inbox_triage.urgency.runtime import Job, Matrix
from inbox_triage.urgency.scorer import try_out
from inbox_triage.urgency.settings import TritonSettings
from inbox_triage.urgency.triton_link import TritonLink

CASES_PER_CALL = 8
CALLS_PER_JOB = 3
SORT_PRIORITY, BACKGROUND_PRIORITY = 1, 2


class TritonRuntime:
    """Sends an inbox in small calls, which Triton's dynamic batcher merges with other requests'."""

    def __init__(self, model: ModelFolder, settings: TritonSettings) -> None:
        self._model = model
        self._link = TritonLink(settings, probe=lambda: try_out(self))

    async def encode(self, cases: Sequence[Case], job: Job) -> list[float]:
        scores: list[float] = [0.0] * len(cases)
        size = 1 if job.background else CASES_PER_CALL
        starts, done = iter(range(0, len(cases), size)), 0

        async def send_rest() -> None:
            nonlocal done
            for start in starts:
                part = cases[start : start + size]
                scores[start : start + size] = await self._encode(part, job)
                done += len(part)
                job.on_progress(done, len(cases))

        senders = [asyncio.create_task(send_rest()) for _ in range(CALLS_PER_JOB)]
        try:
            await asyncio.gather(*senders)
        finally:
            for sender in senders:
                sender.cancel()
        return scores

    async def compare(self, scores: NDArray[np.float32]) -> Matrix:
        matrix: Matrix = (await self._link.infer(PAIR_HEAD, {"scores": scores})).as_numpy("matrix")
        return matrix

    async def close(self) -> None:
        await self._link.close()

    async def _encode(self, cases: Sequence[Case], job: Job) -> list[float]:
        texts = np.array([[part.encode() for part in case.encoder_input] for case in cases], dtype=object)
        priority = BACKGROUND_PRIORITY if job.background else SORT_PRIORITY
        result = await self._link.infer(ENCODER, {"case": texts}, priority)
        # Calibration and the cache belong to one set of weights; another's scores would be silently wrong.
        if result.as_numpy("digest")[0, 0].decode() != self._model.digest:
            raise self._link.trip("TRITON_OTHER_MODEL", "Triton serves other model files than this service has.")
        return [float(score) for score in result.as_numpy("score")[:, 0]]
