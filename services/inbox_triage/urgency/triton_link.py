"""The connection to Triton, behind a circuit breaker."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import Context, ContextVar
from typing import Any

from numpy.typing import NDArray
from tritonclient.grpc import InferInput
from tritonclient.grpc.aio import InferenceServerClient
from tritonclient.utils import InferenceServerException, np_to_triton_dtype

from inbox_triage.inbox.errors import UnavailableError
from inbox_triage.urgency.settings import TritonSettings

_PROBE_EVERY_SECONDS = 0.25
# An expiring gRPC deadline can crash Triton, so calls get a long one and we stop waiting sooner.
_GRPC_DEADLINE_SECONDS = 600
_CHANNEL = [
    ("grpc.max_send_message_length", -1),
    ("grpc.max_receive_message_length", -1),
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 500),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.use_local_subchannel_pool", 1),
]

_probing = ContextVar("probing", default=False)


class _Channel:
    """Bounds the calls in flight, counting those that we have stopped waiting for."""

    def __init__(self, settings: TritonSettings) -> None:
        self._client = InferenceServerClient(
            settings.address,
            ssl=settings.uses_tls,
            root_certificates=settings.ca_file,
            private_key=settings.key_file,
            certificate_chain=settings.cert_file,
            channel_args=_CHANNEL,
        )
        self._room = asyncio.Semaphore(settings.max_calls)
        self._calls: set[asyncio.Task[Any]] = set()

    async def infer(self, model: str, inputs: list[InferInput], priority: int) -> Any:
        await self._room.acquire()
        call = asyncio.create_task(
            self._client.infer(model, inputs, priority=priority, client_timeout=_GRPC_DEADLINE_SECONDS)
        )
        self._calls.add(call)
        call.add_done_callback(self._finished)
        return await asyncio.shield(call)

    async def retire(self) -> None:
        try:
            while self._calls:
                await asyncio.wait(self._calls)
        finally:
            await self.close()

    async def close(self) -> None:
        await self._client.close()

    def _finished(self, call: asyncio.Task[Any]) -> None:
        self._calls.remove(call)
        self._room.release()
        if not call.cancelled():
            call.exception()  # Collected here, since an abandoned call has no one else to hear it.


class TritonLink:
    """After one failure every call fails at once, until `probe` succeeds in the background.

    `probe` must be a real inference through this link: Triton's health checks stay true when its Python stub is dead.
    """

    def __init__(self, settings: TritonSettings, probe: Callable[[], Awaitable[object]]) -> None:
        self._settings = settings
        self._probe = probe
        # One a model: on a shared channel, calls that alternate would send every encoding to the same replica.
        self._channels: dict[str, _Channel] = {}
        self._fault: UnavailableError | None = None
        self._chores: set[asyncio.Task[None]] = set()

    async def infer(self, model: str, arrays: dict[str, NDArray[Any]], priority: int = 0) -> Any:
        if self._fault and not _probing.get():
            raise UnavailableError(self._fault.reason, str(self._fault))
        inputs = [
            InferInput(name, array.shape, np_to_triton_dtype(array.dtype)).set_data_from_numpy(array)
            for name, array in arrays.items()
        ]
        channel = self._channels[model] = self._channels.get(model) or _Channel(self._settings)
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                return await channel.infer(model, inputs, priority)
        except TimeoutError:
            # A frozen replica never joins a new channel, so the others take over.
            if channel is self._channels.get(model):
                for name in list(self._channels):
                    self._start(self._channels.pop(name).retire())
            raise self.trip("TRITON_TIMEOUT", "Triton did not answer in time.") from None
        except InferenceServerException as error:
            # Only the status: the text of an error from the model may quote a message.
            raise self.trip("TRITON_UNAVAILABLE", f"Triton failed ({error.status()}).") from None

    def trip(self, reason: str, message: str) -> UnavailableError:
        if not self._fault:
            self._start(self._recover())
        self._fault = UnavailableError(reason, message)
        return UnavailableError(reason, message)

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*self._chores, return_exceptions=True)
        for channel in self._channels.values():
            await channel.close()

    async def _recover(self) -> None:
        _probing.set(True)
        while self._fault:
            await asyncio.sleep(_PROBE_EVERY_SECONDS)
            with suppress(UnavailableError):
                await self._probe()
                self._fault = None

    def _start(self, chore: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(chore, context=Context())
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
