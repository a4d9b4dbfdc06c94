"""Reads, searches and writes on one FHIR server, the only one that is ever sent its credentials."""

import base64
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
import msgspec

from inbox_triage.fhir.auth import Credentials
from inbox_triage.fhir.entries import ADDRESS
from inbox_triage.fhir.fields import Json, objects, string, strings
from inbox_triage.fhir.settings import SyncSettings
from inbox_triage.fhir.web import Reply, Web, header_time, same_origin
from inbox_triage.inbox.documents import decode_json, decode_text
from inbox_triage.inbox.errors import (
    ConflictError,
    ForbiddenError,
    InvalidInputError,
    NotFoundError,
    TooLargeError,
    UnauthenticatedError,
    UnavailableError,
)

Query = Iterable[tuple[str, str]]

_FHIR_JSON = "application/fhir+json"
_ID = re.compile(r"(?!\.+$)[\w.-]+", re.ASCII)
_MOST_PAGES = 10_000
_REFUSALS = {401: UnauthenticatedError, 403: ForbiddenError, 404: NotFoundError, 410: NotFoundError}
_REFUSALS |= {409: ConflictError, 412: ConflictError}


class FhirClient:
    """Errors name the resource type and the status, never an id or the server's own words."""

    def __init__(self, settings: SyncSettings, web: Web | None = None) -> None:
        if not settings.fhir_url:
            raise InvalidInputError("NO_FHIR_URL", "Give --fhir-url, or set INBOX_TRIAGE_SYNC__FHIR_URL.")
        self.base = settings.fhir_url.rstrip("/")
        self._page_size = settings.page_size
        self._web = web or Web("The FHIR server", self.base, timeout=settings.timeout_seconds, retries=settings.retries)
        self._credentials = Credentials(settings, self.base, self._web)
        self.lag = timedelta()
        """How far the server's clock is behind ours."""

    def local_address(self, reference: str) -> str | None:
        """Type/id if the reference is to a resource on this server. Nothing else is ever fetched."""
        located = ADDRESS.fullmatch(reference)
        if located and located[1] in (None, self.base) and _ID.fullmatch(located[3]):
            return f"{located[2]}/{located[3]}"
        return None

    async def search(self, kind: str, query: Query) -> list[Json]:
        """Every page of a search, or an error: part of an inbox must never pass for all of it."""
        url: httpx.URL | None = httpx.URL(f"{self.base}/{kind}", params=[*query, ("_count", str(self._page_size))])
        found: list[Json] = []
        visited: set[httpx.URL] = set()
        while url:
            if url in visited or len(visited) >= _MOST_PAGES:
                raise TooLargeError("ENDLESS_SEARCH", f"The pages of the {kind} search do not end. Try --since.")
            visited.add(url)
            page = _resource(await self._send("GET", url, kind), "Bundle")
            resources = objects(page, "entry.resource")
            if {"error", "fatal"} & set(strings(resources, "issue.severity")):
                raise UnavailableError("EHR_SEARCH_FAILED", f"The FHIR server could not finish the {kind} search.")
            found += [resource for resource in resources if resource.get("resourceType") == kind]
            url = self._next_page(page, url)
        return found

    async def read(self, address: str) -> Json:
        kind, _, name = address.partition("/")
        reply = await self._send("GET", f"{self.base}/{address}", kind)
        content_type = reply.headers.get("content-type", "")
        if kind == "Binary" and "json" not in content_type:  # some servers answer with the content itself
            data = base64.b64encode(reply.body).decode()
            return {"resourceType": kind, "id": name, "contentType": content_type, "data": data}
        return _resource(reply, kind)

    async def update(self, resource: Json, version: str) -> str:
        """Replace a resource if it is still at `version`, else raise ConflictError. Return its new version, if told."""
        kind = resource["resourceType"]
        address = self.local_address(f"{kind}/{string(resource, 'id')}")
        if not address or not _ID.fullmatch(version):
            raise InvalidInputError(
                "NO_VERSION", f"The server gave the {kind} no id or version, so it cannot be saved."
            )
        reply = await self._send("PUT", f"{self.base}/{address}", kind, resource, {"If-Match": f'W/"{version}"'})
        return str(reply.headers.get("etag", "")).removeprefix("W/").strip('"')

    async def create(self, resource: Json) -> None:
        await self._send("POST", f"{self.base}/{resource['resourceType']}", resource["resourceType"], resource)

    async def aclose(self) -> None:
        await self._web.aclose()

    async def _send(
        self,
        method: str,
        url: str | httpx.URL,
        kind: str,
        body: Json | None = None,
        extra: dict[str, str] | None = None,
    ) -> Reply:
        headers = {"Accept": _FHIR_JSON} | ({"Content-Type": _FHIR_JSON} if body else {}) | (extra or {})
        content = msgspec.json.encode(body) if body else None
        for _ in range(2):
            reply = await self._web.send(
                method, url, content=content, headers=headers | await self._credentials.headers()
            )
            if reply.status != 401 or not self._credentials.renew():
                break
        if not reply.ok:
            hint = " Redirects are not followed; give the final address." if 300 <= reply.status < 400 else ""
            error = _REFUSALS.get(reply.status, InvalidInputError)
            raise error("EHR_REFUSED", f"The FHIR server answered HTTP {reply.status} to {method} {kind}.{hint}")
        if server_time := header_time(reply.headers.get("date", "")):
            self.lag = max(timedelta(), datetime.now(UTC) - server_time)
        return reply

    def _next_page(self, page: Json, current: httpx.URL) -> httpx.URL | None:
        link = string([link for link in objects(page, "link") if link.get("relation") == "next"], "url")
        if not link:
            return None
        base = httpx.URL(self.base)
        with suppress(httpx.InvalidURL, ValueError):
            url = current.join(link)
            if same_origin(url, base) and f"{url.path}/".startswith(base.path.rstrip("/") + "/"):
                return url
        raise InvalidInputError(
            "FOREIGN_NEXT_PAGE", "The server's next page is not under --fhir-url. Use the address that it gives itself."
        )


def _resource(reply: Reply, kind: str) -> Json:
    with suppress(InvalidInputError):
        value: Any = decode_json(decode_text(reply.body))
        if isinstance(value, dict) and value.get("resourceType") == kind:
            return value
    raise InvalidInputError("NOT_FHIR", f"The server's answer is not a {kind} in FHIR JSON. Check --fhir-url.")
