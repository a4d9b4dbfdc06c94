"""Serves the RPCs as HTTP/JSON."""

import asyncio
from collections.abc import AsyncIterator, MutableMapping, Sequence
from typing import Any

from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inbox_triage.inbox.documents import check_size, decode_json, decode_text
from inbox_triage.inbox.errors import InvalidInputError
from inbox_triage.server.admission import check_count
from inbox_triage.server.dispatch import REQUEST_ID, Call, Dispatcher
from inbox_triage.server.json_form import from_json, to_json
from inbox_triage.server.rpc import Method, Servicer, methods
from inbox_triage.server.status import DOMAIN, Failure

_FILE_TYPES = {
    "application/fhir+json",
    "application/fhir+ndjson",
    "application/x-ndjson",
    "application/jsonl",
    "text/csv",
}
_PRIVATE = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def api_routes(servicers: Sequence[Servicer], dispatcher: Dispatcher) -> list[Route]:
    return [_route(method, dispatcher) for servicer in servicers for method in methods(servicer)]


def error_response(failed: Failure) -> Response:
    """Google's JSON error form, with the same ErrorInfo that gRPC sends."""
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": failed.reason, "domain": DOMAIN}
    error = {"code": failed.http_status, "status": failed.code.name, "message": failed.message, "details": [info]}
    return JSONResponse({"error": error}, failed.http_status, _PRIVATE)


def finished(response: Response, call: Call) -> Response:
    response.headers[REQUEST_ID] = call.id
    response.headers.update(_ADVICE.get(response.status_code, {}))
    return response


def metered(request: Request, call: Call) -> Request:
    """The same request, whose body is held to the limits as it is read."""

    async def receive() -> MutableMapping[str, Any]:
        check_size(int(request.headers.get("content-length", 0)))
        message = await request.receive()
        if message["type"] == "http.disconnect":
            raise InvalidInputError("REQUEST_CUT_SHORT", "The caller left before the request was whole.")
        call.take(message.get("body", b""))
        check_size(call.size)
        return message

    return Request(request.scope, receive)


def _route(method: Method, dispatcher: Dispatcher) -> Route:
    async def endpoint(request: Request) -> Response:
        call = dispatcher.begin(method.name, method.route.roles, request.headers)
        read = asyncio.Event()

        async def receive() -> Any:
            body = await metered(request, call).body()
            read.set()
            return await asyncio.to_thread(_parse, method, request, body)

        async def stop_when_caller_leaves() -> None:
            await read.wait()
            await request.receive()
            answering.cancel()

        answering = asyncio.create_task(dispatcher.call(call, method, receive))
        watching = asyncio.create_task(stop_when_caller_leaves())
        try:
            await asyncio.wait([answering])
        finally:
            watching.cancel()
            answering.cancel()
        if answering.cancelled():
            return Response(status_code=499)
        if isinstance(answer := answering.result(), Failure):
            return finished(error_response(answer), call)
        body = await asyncio.to_thread(to_json, answer)
        return finished(Response(body, headers=_PRIVATE, media_type="application/json"), call)

    return Route(method.route.path, endpoint, methods=["POST"], name=method.name)


def _parse(method: Method, request: Request, body: bytes) -> Message | AsyncIterator[Message]:
    """A client stream is sent as JSON Lines, one request a line."""
    text, from_file = decode_text(body), method.route.from_file
    if method.descriptor.client_streaming:
        return _each([from_json(decode_json(line), method.request_type) for line in text.split("\n") if line.strip()])
    if from_file and request.headers.get("content-type", "").partition(";")[0].strip().lower() in _FILE_TYPES:
        return from_file(text, request.query_params)
    value = decode_json(text or "{}")
    if from_file and isinstance(value, dict) and "resourceType" in value:
        return from_file(text, request.query_params)
    if isinstance(value, dict) and isinstance(value.get("messages"), list):
        check_count(len(value["messages"]))  # before the slow conversion
    return from_json(value, method.request_type)


async def _each(requests: Sequence[Message]) -> AsyncIterator[Message]:
    for request in requests:
        yield request
