"""Serves the RPCs over gRPC, with health and reflection."""

from collections.abc import AsyncIterator, Sequence
from typing import Any

import grpc
from google.protobuf.message import DecodeError, Message
from google.rpc import error_details_pb2, status_pb2
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2_grpc
from grpc_status import rpc_status

from inbox_triage.inbox.caller import Caller
from inbox_triage.inbox.documents import MAX_BYTES
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.dispatch import REQUEST_ID, Call, Dispatcher
from inbox_triage.server.rpc import Method, Servicer, methods
from inbox_triage.server.status import DOMAIN, Failure
from inbox_triage_client.transport import REASON_KEY

_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_BYTES + 2**16),
    ("grpc.so_reuseport", 0),
    # Clients reconnect now and then, and so find new replicas. Calls in flight are left to finish.
    ("grpc.max_connection_age_ms", 300_000),
]


class _Reflection:
    """The API's description, for callers who may use the API."""

    def __init__(self, names: list[str], dispatcher: Dispatcher) -> None:
        self._described: Any = reflection.aio.ReflectionServicer(names)
        self._dispatcher = dispatcher

    async def ServerReflectionInfo(self, requests: Any, context: Any) -> AsyncIterator[Any]:
        async def let_in(caller: Caller) -> None: ...

        call = self._dispatcher.begin("ServerReflectionInfo", (), dict(context.invocation_metadata()))
        call.audited = False
        if failed := await self._dispatcher.run(call, let_in):
            await context.abort(failed.code, failed.message, _rich_details(failed))
        async for response in self._described.ServerReflectionInfo(requests, context):
            yield response


def grpc_server(servicers: Sequence[Servicer], dispatcher: Dispatcher, health_servicer: Any) -> grpc.aio.Server:
    server = grpc.aio.server(options=_OPTIONS)
    for servicer in servicers:
        handlers = {method.name: _handler(method, dispatcher) for method in methods(servicer)}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(servicer.descriptor.full_name, handlers)])
    health_pb2_grpc.add_HealthServicer_to_server(health_servicer, server)
    names = [servicer.descriptor.full_name for servicer in servicers]
    describing = _Reflection([*names, health.SERVICE_NAME, reflection.SERVICE_NAME], dispatcher)
    reflection_pb2_grpc.add_ServerReflectionServicer_to_server(describing, server)  # type: ignore[no-untyped-call]
    return server


def _handler(method: Method, dispatcher: Dispatcher) -> "grpc.RpcMethodHandler[Any, Any]":
    """Every method is served as a stream, the same on the wire, so that a refused request is never read."""

    def parse(data: bytes, call: Call) -> Message:
        call.take(data)
        try:
            return method.request_type.FromString(data)
        except DecodeError:
            raise InvalidInputError("INVALID_REQUEST", f"This is not a {method.request_type.__name__}.") from None

    async def parse_each(stream: AsyncIterator[bytes], call: Call) -> AsyncIterator[Message]:
        async for data in stream:
            yield parse(data, call)
            call.release()

    async def handle(stream: AsyncIterator[bytes], context: Any) -> bytes:
        async def receive() -> Any:
            if method.descriptor.client_streaming:
                return parse_each(stream, call)
            if (data := await context.read()) is grpc.aio.EOF:
                raise InvalidInputError("INVALID_REQUEST", "The call carried no request.")
            return parse(data, call)

        call = dispatcher.begin(method.name, method.route.roles, dict(context.invocation_metadata()))
        answer = await dispatcher.call(call, method, receive)
        if isinstance(answer, Failure):
            await context.abort(answer.code, answer.message, (*_rich_details(answer), (REQUEST_ID, call.id)))
        assert isinstance(answer, Message)
        context.set_trailing_metadata([(REQUEST_ID, call.id)])
        return answer.SerializeToString()

    return grpc.stream_unary_rpc_method_handler(handle)


def _rich_details(failed: Failure) -> tuple[tuple[str, str | bytes], ...]:
    """ErrorInfo, and its reason again as plain metadata for clients without Google's protos."""
    status = status_pb2.Status(code=failed.code.value[0], message=failed.message)
    status.details.add().Pack(error_details_pb2.ErrorInfo(reason=failed.reason, domain=DOMAIN))
    return (*rpc_status.to_status(status).trailing_metadata, (REASON_KEY, failed.reason))
