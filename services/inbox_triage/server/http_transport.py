"""Serves the RPCs as HTTP/JSON."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Any

from google.protobuf.message import Message
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inbox_triage.inbox.documents import check_size, decode_json, decode_text
from inbox_triage.server.dispatch import Dispatcher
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


def api_routes(servicers: Sequence[Servicer], dispatcher: Dispatcher) -> list[Route]:
    return [_route(method, dispatcher) for servicer in servicers for method in methods(servicer)]


def error_response(failed: Failure) -> Response:
    """Google's JSON error form, with the same ErrorInfo that gRPC sends."""
    info = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": failed.reason, "domain": DOMAIN}
    error = {"code": failed.http_status, "status": failed.code.name, "message": failed.message, "details": [info]}
    return JSONResponse({"error": error}, failed.http_status, _PRIVATE)


def _route(method: Method, dispatcher: Dispatcher) -> Route:
    async def endpoint(request: Request) -> Response:
        async def receive() -> Any:
            return await asyncio.to_thread(_parse, method, request, await _body(request))

        answer = await dispatcher.call(method, request.headers, receive)
        if isinstance(answer, Failure):
            return error_response(answer)
        return Response(await asyncio.to_thread(to_json, answer), headers=_PRIVATE, media_type="application/json")

    return Route(method.route.path, endpoint, methods=["POST"], name=method.name)


async def _body(request: Request) -> bytes:
    check_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_size(len(body))
    return bytes(body)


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
    return from_json(value, method.request_type)


async def _each(requests: Sequence[Message]) -> AsyncIterator[Message]:
    for request in requests:
        yield request
