"""What every client shares: the channel, credentials, deadlines and errors."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

import grpc
from google.protobuf.message import Message

DEFAULT_ADDRESS = "127.0.0.1:50051"
REASON_KEY = "error-reason"

Response = TypeVar("Response", bound=Message)

_OPTIONS = [("grpc.max_receive_message_length", -1), ("grpc.max_send_message_length", -1)]
_SETTING = "INBOX_TRIAGE_CLIENT__"
_LOOPBACK = ("127.0.0.1", "localhost", "[::1]")


class ServiceError(Exception):
    """A failed call. `reason` is the service's stable code, or the gRPC status's name if it never answered."""

    def __init__(self, code: grpc.StatusCode, reason: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.reason = reason


class _Connection:
    """Off this machine a client uses TLS, with the system's roots unless `credentials` are given.

    What is not given comes from INBOX_TRIAGE_CLIENT__TOKEN, __CA_FILE, __CERT_FILE and __KEY_FILE.
    """

    _grpc: Any

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        credentials: grpc.ChannelCredentials | None = None,
        timeout: float | None = 600,
    ) -> None:
        token = token or os.environ.get(f"{_SETTING}TOKEN", "").strip()
        credentials = credentials or _configured_tls()
        if credentials is None and address.rpartition(":")[0] in _LOOPBACK:
            self.channel = self._grpc.insecure_channel(address, _OPTIONS)
        else:
            self.channel = self._grpc.secure_channel(address, credentials or grpc.ssl_channel_credentials(), _OPTIONS)
        self._options = {"timeout": timeout, "metadata": [("authorization", f"Bearer {token}")] if token else []}

    def _start(self, method: str, request: Any, response: type[Response]) -> Any:
        """`method` is like "TriageService/SortInbox". A request that is not a message is a stream of them."""
        kind = self.channel.unary_unary if isinstance(request, Message) else self.channel.stream_unary
        stub = kind(f"/inbox_triage.v1.{method}", lambda message: message.SerializeToString(), response.FromString)
        return stub(request, **self._options)


class Client(_Connection):
    _grpc = grpc

    def call(self, method: str, request: Any, response: type[Response]) -> Response:
        with _as_service_error():
            answer: Response = self._start(method, request, response)
        return answer

    def close(self) -> None:
        self.channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncClient(_Connection):
    _grpc = grpc.aio

    async def call(self, method: str, request: Any, response: type[Response]) -> Response:
        with _as_service_error():
            answer: Response = await self._start(method, request, response)
        return answer

    async def close(self) -> None:
        await self.channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()


def _configured_tls() -> grpc.ChannelCredentials | None:
    names = [os.environ.get(_SETTING + name) for name in ("CA_FILE", "KEY_FILE", "CERT_FILE")]
    files = [Path(name).read_bytes() if name else None for name in names]
    return grpc.ssl_channel_credentials(*files) if any(files) else None


@contextmanager
def _as_service_error() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        call: Any = error
        reason = dict(tuple(call.trailing_metadata() or ())).get(REASON_KEY, call.code().name)
        raise ServiceError(call.code(), reason, call.details() or reason) from None
