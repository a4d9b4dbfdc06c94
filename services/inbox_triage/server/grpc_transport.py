"""Serves the RPCs over gRPC, with health and reflection."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from grpc_status import rpc_status

from inbox_triage.inbox.documents import MAX_BYTES
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.dispatch import Dispatcher
from inbox_triage.server.rpc import Method, Servicer, methods
from inbox_triage.server.status import DOMAIN, Failure
from inbox_triage_client.transport import REASON_KEY

_OPTIONS = [("grpc.max_receive_message_length", MAX_BYTES + 2**16), ("grpc.so_reuseport", 0)]


def grpc_server(servicers: Sequence[Servicer], dispatcher: Dispatcher, health_servicer: Any) -> grpc.aio.Server:
    server = grpc.aio.server(options=_OPTIONS)
    for servicer in servicers:
        handlers = {method.name: _handler(method, dispatcher) for method in methods(servicer)}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(servicer.descriptor.full_name, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    names = [servicer.descriptor.full_name for servicer in servicers]
    reflection.enable_server_reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    return server


def _handler(method: Method, dispatcher: Dispatcher) -> "grpc.RpcMethodHandler[Any, Any]":
    streaming = method.descriptor.client_streaming

    def parse(data: bytes) -> Message:
        try:
            return method.request_type.FromString(data)
        except DecodeError:
            raise InvalidInputError("INVALID_REQUEST", f"This is not a {method.request_type.__name__}.") from None

    async def parse_each(stream: AsyncIterator[bytes]) -> AsyncIterator[Message]:
        async for data in stream:
            yield parse(data)

    async def handle(received: Any, context: Any) -> bytes:
        async def receive() -> Any:
            return parse_each(received) if streaming else parse(received)

        answer = await dispatcher.call(method, dict(context.invocation_metadata()), receive)
        if isinstance(answer, Failure):
            await context.abort(answer.code, answer.message, _rich_details(answer))
        assert isinstance(answer, Message)
        return answer.SerializeToString()

    return (grpc.stream_unary_rpc_method_handler if streaming else grpc.unary_unary_rpc_method_handler)(handle)


def _rich_details(failed: Failure) -> tuple[tuple[str, str | bytes], ...]:
    """ErrorInfo, and its reason again as plain metadata for clients without Google's protos."""
    status = status_pb2.Status(code=failed.code.value[0], message=failed.message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=failed.reason, domain=DOMAIN))
    return (*rpc_status.to_status(status).trailing_metadata, (REASON_KEY, failed.reason))
