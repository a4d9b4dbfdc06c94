"""The scoring model on a Triton server."""

import asyncio
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tritonclient.grpc import InferInput
from tritonclient.grpc.aio import InferenceServerClient
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.urgency.case import Case
from inbox_triage.urgency.model import ENCODER, PAIR_HEAD, ModelFolder
from inbox_triage.urgency.runtime import Job, Matrix
from inbox_triage.urgency.settings import TritonSettings

CASES_PER_CALL = 8
CALLS_PER_JOB = 3
SORT_PRIORITY, BACKGROUND_PRIORITY = 1, 2
# An expiring gRPC deadline can crash Triton, so calls get a long one and we stop waiting sooner.
_GRPC_DEADLINE_SECONDS = 600
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.lb_policy_name", "round_robin"),
]


class TritonRuntime:
    """Sends an inbox in small calls, which Triton's dynamic batcher merges with other requests'."""

    def __init__(self, model: ModelFolder, settings: TritonSettings) -> None:
        self._model = model
        self._settings = settings
        self._client: InferenceServerClient | None = None
        self._in_flight = asyncio.Semaphore(settings.max_calls)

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
        matrix: Matrix = (await self._infer(PAIR_HEAD, {"scores": scores}, priority=0)).as_numpy("matrix")
        return matrix

    async def close(self) -> None:
        if self._client:
            await self._client.close()

    async def _encode(self, cases: Sequence[Case], job: Job) -> list[float]:
        texts = np.array([[case.chart_text.encode(), case.model_text.encode()] for case in cases], dtype=object)
        result = await self._infer(ENCODER, {"case": texts}, BACKGROUND_PRIORITY if job.background else SORT_PRIORITY)
        # Calibration and the cache belong to one set of weights; another's scores would be silently wrong.
        if result.as_numpy("digest")[0, 0].decode() != self._model.digest:
            raise UnavailableError("TRITON_OTHER_MODEL", "Triton serves other model files than this service has.")
        return [float(score) for score in result.as_numpy("score")[:, 0]]

    async def _infer(self, model: str, arrays: dict[str, NDArray[Any]], priority: int) -> Any:
        inputs = [
            InferInput(name, array.shape, np_to_triton_dtype(array.dtype)).set_data_from_numpy(array)
            for name, array in arrays.items()
        ]
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                await self._in_flight.acquire()
                self._client = self._client or InferenceServerClient(self._settings.address, channel_args=_CHANNEL)
                call = asyncio.create_task(
                    self._client.infer(model, inputs, priority=priority, client_timeout=_GRPC_DEADLINE_SECONDS)
                )
                call.add_done_callback(self._finished)
                return await asyncio.shield(call)
        except TimeoutError:
            raise UnavailableError("TRITON_TIMEOUT", "Triton did not answer in time.") from None
        except InferenceServerException as error:
            # Only the status: the text of an error from the model may quote a message.
            raise UnavailableError("TRITON_UNAVAILABLE", f"Triton failed ({error.status()}).") from None

    def _finished(self, call: asyncio.Task[Any]) -> None:
        self._in_flight.release()
        if not call.cancelled():
            call.exception()  # Collected here, since an abandoned call has no one else to hear it.
